load("//tools:cc.bzl", "cc_module")

package(default_visibility = [
    "//hw:__subpackages__",
    "//tests:__subpackages__",
])

# What the GPU's plugin shares with the workers.
cc_library(
    name = "engine",
    hdrs = [
        "engine.h",
        "task.h",
    ],
    deps = ["//model:internal_headers"],
)

cc_module(
    name = "compute",
    srcs = [
        "cpu.cc",
        "reference.cc",
    ],
    hdrs = [
        "cpu.h",
        "reference.h",
    ],
    optimisation = "full",
    deps = [
        ":engine",
        "//third_party:eigen",
    ],
)
