load("//tools:cc.bzl", "cc_module")

cc_module(
    name = "campaign",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    optimisation = "moderate",
    visibility = [
        "//analysis:__subpackages__",
        "//cli:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//analysis",
        "//model:internal",
        "//third_party:fmt",
    ],
)
