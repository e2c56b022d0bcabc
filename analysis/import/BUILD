load("//tools:cc.bzl", "cc_module")

cc_module(
    name = "import",
    srcs = glob(
        [
            "**/*.cc",
            "**/*.h",
        ],
        exclude = ["import.h"],
    ),
    hdrs = ["import.h"],
    optimisation = "full",
    visibility = [
        "//cli:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//model:internal",
        "//third_party:fmt",
        "//third_party:json",
    ],
)
