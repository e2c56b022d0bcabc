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
