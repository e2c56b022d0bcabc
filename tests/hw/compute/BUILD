load("//tests:unit_test.bzl", "unit_tests")

cc_library(
    name = "trials",
    testonly = True,
    srcs = ["trials.cc"],
    hdrs = ["trials.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//hw/compute:engine",
        "//model:internal",
    ],
)

unit_tests(
    name = "unit",
    srcs = ["cpu_test.cc"],
    deps = [
        ":trials",
        "//hw/compute",
    ],
)
