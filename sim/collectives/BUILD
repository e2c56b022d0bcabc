load("//tools:cc.bzl", "cc_module")

cc_module(
    name = "collectives",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    optimisation = "full",
    visibility = [
        "//sim:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//model:internal",
        "//sim/core",
        "//sim/devices",
        "//third_party:fmt",
    ],
)
