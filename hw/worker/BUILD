load("//tools:cc.bzl", "cc_module")

cc_module(
    name = "worker",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    optimisation = "full",
    visibility = [
        "//hw:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//hw/collective",
        "//hw/compute",
        "//hw/compute:engine",
        "//hw/host",
        "//hw/protocol",
        "//model:internal",
        "//third_party:fmt",
    ],
)
