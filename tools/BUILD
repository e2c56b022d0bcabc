exports_files([
    "install.sh",
    "spark_loop.sh",
])

cc_binary(
    name = "reference",
    srcs = ["reference.cc"],
    visibility = ["//tests:__subpackages__"],
    deps = [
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
