load("//tools:cc.bzl", "cc_module")

cc_module(
    name = "rules",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    optimisation = "moderate",
    visibility = [
        "//cli:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//analysis",
        "//model:internal",
        "//model/quoting",
        "//third_party:fmt",
        "//third_party:json",
        "//third_party:pcre2",
    ],
)
