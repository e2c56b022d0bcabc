load("//tools:cc.bzl", "cc_module")

cc_module(
    name = "first_run",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    optimisation = "light",
    visibility = [
        "//cli:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//hw/control",
        "//hw/doctor",
        "//hw/host:survey",
        "//hw/runner",
        "//model:internal",
        "//third_party:fmt",
    ],
)
