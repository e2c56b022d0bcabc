load("//tools:cc.bzl", "cc_program")

# What needs no device, and so no library.
cc_library(
    name = "plan",
    srcs = ["plan.cc"],
    hdrs = ["plan.h"],
    visibility = ["//tests/hw/roce:__pkg__"],
    deps = [
        "//hw/protocol",
        "//model:internal",
    ],
)

cc_program(
    name = "wiretwin-roce",
    srcs = glob(
        [
            "**/*.cc",
            "**/*.h",
        ],
        exclude = ["plan.*"],
    ),
    optimisation = "full",
    visibility = ["//visibility:public"],
    deps = [
        ":plan",
        "//hw/collective",
        "//hw/compute:engine",
        "//hw/host",
        "//hw/protocol",
        "//hw/worker",
        "//model:internal",
        "//third_party:fmt",
        "//third_party:json",
        "//third_party:verbs",
    ],
)
