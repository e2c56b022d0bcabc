load("//tests:unit_test.bzl", "unit_tests")

unit_tests(
    name = "rules",
    srcs = glob(["*_test.cc"]),
    deps = [
        "//analysis/rules",
        "//sim",
    ],
)
