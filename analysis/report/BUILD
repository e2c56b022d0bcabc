load("//tools:embed.bzl", "embedded_files")

embedded_files(
    name = "templates",
    srcs = glob(["templates/*"]),
    function = "wiretwin::reporting::built_in_templates",
    header = "templates.h",
    deps = ["//model"],
)

cc_library(
    name = "report",
    srcs = glob(["*.cc"]),
    hdrs = glob(
        ["*.h"],
        exclude = ["templates.h"],
    ),
    visibility = [
        "//cli:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":templates",
        "//analysis",
        "//analysis/campaign",
        "//model",
        "//third_party:fmt",
        "//third_party:mustache",
    ],
)
