load("//tools:cc.bzl", "cc_module")

cc_module(
    name = "control",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    optimisation = "light",
    visibility = [
        "//cli:__pkg__",
        "//hw/first_run:__pkg__",
        "//hw/fleet:__pkg__",
        "//hw/runner:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//hw/collective",
        "//hw/host",
        "//hw/protocol",
        "//model:internal",
        "//model/quoting",
        "//third_party:fmt",
    ],
)
