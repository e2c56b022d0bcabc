load("//tools:cc.bzl", "cc_module")

# What other programs implement, and the folders below therefore call.
cc_library(
    name = "interfaces",
    hdrs = [
        "application.h",
        "congestion_control.h",
    ],
    visibility = ["//sim:__subpackages__"],
    deps = ["//model:headers"],
)

cc_module(
    name = "sim",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    optimisation = "moderate",
    visibility = ["//visibility:public"],
    deps = [
        ":interfaces",
        "//model",
        "//model:internal",
        "//sim/collective",
        "//sim/core",
        "//sim/flows",
        "//sim/run",
        "//third_party:fmt",
    ],
)
