load("//tools:cc.bzl", "cc_module")

cc_module(
    name = "fabric",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    optimisation = "full",
    visibility = [
        "//sim:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//model:internal",
        "//sim:two_ends",
        "//sim/core",
        "//sim/devices",
        "//third_party:fmt",
    ],
)
