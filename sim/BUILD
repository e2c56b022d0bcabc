load("//tools:cc.bzl", "cc_module")

# A stream between two ends, on which the fabric builds.
cc_module(
    name = "two_ends",
    srcs = glob(
        ["*.cc"],
        exclude = ["simulator.cc"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = ["simulator.h"],
    ),
    optimisation = "full",
    visibility = [
        "//sim:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//model:internal",
        "//sim/collectives",
        "//sim/core",
        "//sim/devices",
        "//sim/transports",
        "//third_party:fmt",
    ],
)

cc_library(
    name = "sim",
    srcs = ["simulator.cc"],
    hdrs = ["simulator.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":two_ends",
        "//model",
        "//model:internal",
        "//sim/collectives",
        "//sim/core",
        "//sim/fabric",
        "//third_party:fmt",
    ],
)
