load("//tools:cc.bzl", "cc_module")
load("//tools:embed.bzl", "embedded_files")

embedded_files(
    name = "built_in",
    srcs = ["faults.yaml"],
    function = "wiretwin::diagnosing::built_in_faults",
    header = "built_in.h",
    deps = ["//model:internal"],
)

cc_module(
    name = "diagnose",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(
        ["**/*.h"],
        exclude = ["built_in.h"],
    ),
    optimisation = "moderate",
    visibility = [
        "//analysis:__subpackages__",
        "//cli:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":built_in",
        "//analysis",
        "//model:internal",
        "//third_party:fmt",
    ],
)
