load("//tools:cc.bzl", "cc_module")

cc_module(
    name = "flows",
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
        "//sim/collective",
        "//sim/core",
        "//sim/run",
        "//third_party:fmt",
    ],
)
