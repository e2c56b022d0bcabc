load("//tests:unit_test.bzl", "unit_tests")

unit_tests(
    name = "fleet",
    srcs = glob(["*_test.cc"]),
    deps = ["//analysis/fleet"],
)
