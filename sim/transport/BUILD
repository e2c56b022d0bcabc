load("//tools:cc.bzl", "cc_module")

cc_module(
    name = "transport",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    optimisation = "full",
    visibility = [
        "//sim:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//model:internal",
        "//sim:interfaces",
        "//sim/core",
        "//sim/host",
        "//sim/nic",
    ],
)
