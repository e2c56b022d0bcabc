load("//tests:unit_test.bzl", "unit_tests")

unit_tests(
    name = "explain",
    srcs = glob(["*_test.cc"]),
    deps = [
        "//analysis/explain",
        "//sim",
    ],
)
