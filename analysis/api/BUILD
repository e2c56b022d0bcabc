load("//tools:cc.bzl", "cc_module")

cc_module(
    name = "api",
    srcs = ["analysis.cc"],
    hdrs = ["analysis.h"],
    optimisation = "light",
    visibility = ["//visibility:public"],
    deps = [
        "//analysis",
        "//analysis/calibrate",
        "//analysis/diagnose",
        "//model",
    ],
)
