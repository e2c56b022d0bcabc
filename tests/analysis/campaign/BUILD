load("//tests:unit_test.bzl", "unit_tests")

unit_tests(
    name = "campaign",
    srcs = glob(["*_test.cc"]),
    deps = ["//analysis/campaign"],
)
