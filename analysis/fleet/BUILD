load("//tools:cc.bzl", "cc_module")

cc_module(
    name = "fleet",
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
        "//third_party:fmt",
    ],
)
