load("//tests:unit_test.bzl", "unit_tests")

unit_tests(
    name = "analysis",
    srcs = glob(["*_test.cc"]),
    deps = [
        "//analysis",
        "//analysis/calibrate",
        "//sim",
    ],
)
