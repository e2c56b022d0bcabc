load(":cc.bzl", "optimisation_copts")

exports_files([
    "install.sh",
    "slurm.sh",
    "spark_loop.sh",
    "sshd.sh",
])

cc_binary(
    name = "schemas",
    srcs = ["schemas.cc"],
    copts = optimisation_copts("none"),
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//model:internal",
        "//third_party:fmt",
        "//third_party:json",
    ],
)

cc_binary(
    name = "reference",
    srcs = ["reference.cc"],
    copts = optimisation_copts("none"),
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//model:internal",
        "//scenarios:built_in",
        "//third_party:fmt",
    ],
)

config_setting(
    name = "optimised",
    values = {"compilation_mode": "opt"},
    visibility = ["//:__subpackages__"],
)

# What `--config=separate` and `--config=strict` turn on.
[
    config_setting(
        name = name,
        define_values = {name: "true"},
        visibility = ["//:__subpackages__"],
    )
    for name in [
        "separate",
        "strict",
    ]
]

[
    config_setting(
        name = sanitizer,
        values = {"platform_suffix": sanitizer},
        visibility = ["//:__subpackages__"],
    )
    for sanitizer in [
        "sanitize",
        "tsan",
    ]
]
