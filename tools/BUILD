exports_files([
    "install.sh",
    "slurm.sh",
    "spark_loop.sh",
    "sshd.sh",
])

cc_library(
    name = "tables",
    hdrs = ["tables.h"],
    visibility = ["//packaging:__pkg__"],
    deps = ["//model"],
)

cc_binary(
    name = "schemas",
    srcs = ["schemas.cc"],
    copts = ["-O0"],  # It runs once, and takes long to optimise.
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":tables",
        "//model",
        "//third_party:fmt",
        "//third_party:json",
    ],
)

cc_binary(
    name = "reference",
    srcs = ["reference.cc"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":tables",
        "//model",
        "//scenarios:built_in",
        "//sim/core",
        "//third_party:fmt",
    ],
)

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
