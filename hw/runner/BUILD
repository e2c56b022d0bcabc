load("//tools:cc.bzl", "cc_module")

cc_module(
    name = "runner",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    optimisation = "light",
    visibility = [
        "//cli:__pkg__",
        "//hw/first_run:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//hw/control",
        "//hw/fleet",
        "//model:internal",
        "//third_party:fmt",
    ],
)
