load("//tools:cc.bzl", "cc_module")

cc_module(
    name = "collective",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    optimisation = "full",
    visibility = [
        "//sim:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//model:internal",
        "//sim/app",
        "//sim/core",
        "//sim/host",
        "//sim/nic",
        "//sim/run",
        "//sim/transport",
        "//third_party:fmt",
    ],
)
