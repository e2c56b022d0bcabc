load("//tools:cc.bzl", "cc_module")

cc_module(
    name = "fleet",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    optimisation = "light",
    visibility = [
        "//cli:__pkg__",
        "//hw/runner:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//hw/control",
        "//model:internal",
        "//model/quoting",
        "//third_party:fmt",
    ],
)
