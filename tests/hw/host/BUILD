load("//tests:unit_test.bzl", "unit_tests")
load("//tools:cc.bzl", "optimisation_copts")

cc_library(
    name = "tree",
    testonly = True,
    srcs = ["tree.cc"],
    hdrs = ["tree.h"],
    copts = optimisation_copts("none"),
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//tests/support",
        "//third_party:fmt",
    ],
)

unit_tests(
    name = "host",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":tree",
        "//hw/host:survey",
    ],
)
