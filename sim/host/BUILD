load("//tools:cc.bzl", "cc_module")

cc_module(
    name = "host",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    optimisation = "full",
    visibility = [
        "//sim:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//model:internal",
        "//sim/core",
    ],
)
