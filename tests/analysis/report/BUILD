load("//tests:unit_test.bzl", "unit_tests")

unit_tests(
    name = "report",
    srcs = glob(["*_test.cc"]),
    deps = ["//analysis/report"],
)
