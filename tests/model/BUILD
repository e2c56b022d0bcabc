load("//tests:unit_test.bzl", "unit_tests")

unit_tests(
    name = "model",
    srcs = glob(["*_test.cc"]),
    deps = [
        "//model/quoting",
        "//sim",
    ],
)
