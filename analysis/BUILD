load("//tools:cc.bzl", "cc_module")

cc_module(
    name = "analysis",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    optimisation = "moderate",
    visibility = [
        "//analysis:__subpackages__",
        "//cli:__pkg__",
        "//tests:__subpackages__",
        "//tools/fit:__pkg__",
    ],
    deps = [
        "//model:internal",
        "//third_party:fmt",
    ],
)
