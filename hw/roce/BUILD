# What needs no device, and so no library.
cc_library(
    name = "plan",
    srcs = ["plan.cc"],
    hdrs = ["plan.h"],
    visibility = ["//tests/hw/roce:__pkg__"],
    deps = [
        "//hw/protocol",
        "//model",
    ],
)

cc_binary(
    name = "wiretwin-roce",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["plan.*"],
    ),
    visibility = ["//visibility:public"],
    deps = [
        ":plan",
        "//hw/collective",
        "//hw/compute:engine",
        "//hw/host",
        "//hw/protocol",
        "//hw/worker",
        "//model",
        "//third_party:fmt",
        "//third_party:json",
        "//third_party:verbs",
    ],
)
