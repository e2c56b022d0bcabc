load("//tools:cc.bzl", "cc_module")

cc_module(
    name = "run",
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
        "//sim/app",
        "//sim/core",
        "//sim/net",
        "//sim/nic",
        "//sim/transport",
        "//third_party:fmt",
    ],
)
