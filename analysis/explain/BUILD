load("//tools:cc.bzl", "cc_module")

cc_module(
    name = "explain",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    optimisation = "light",
    visibility = [
        "//cli:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//analysis",
        "//model:internal",
        "//third_party:fmt",
    ],
)
