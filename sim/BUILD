# A stream between two ends, on which the fabric builds.
cc_library(
    name = "two_ends",
    srcs = glob(
        ["*.cc"],
        exclude = ["simulator.cc"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = ["simulator.h"],
    ),
    visibility = [
        "//sim:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//model",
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
        "//sim/collectives",
        "//sim/core",
        "//sim/fabric",
        "//third_party:fmt",
    ],
)
