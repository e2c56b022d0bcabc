load("//tools:cc.bzl", "cc_module")
load("//tools:embed.bzl", "embedded_files")

embedded_files(
    name = "templates",
    srcs = glob(["templates/*"]),
    function = "wiretwin::reporting::built_in_templates",
    header = "templates.h",
    deps = ["//model:internal"],
)

cc_module(
    name = "report",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(
        ["**/*.h"],
        exclude = ["templates.h"],
    ),
    optimisation = "moderate",
    visibility = [
        "//cli:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":templates",
        "//analysis",
        "//analysis/campaign",
        "//analysis/diagnose",
        "//model:internal",
        "//model/quoting",
        "//third_party:fmt",
        "//third_party:mustache",
    ],
)
