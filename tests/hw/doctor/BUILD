load("//tests:unit_test.bzl", "unit_tests")

unit_tests(
    name = "doctor",
    srcs = glob(["*_test.cc"]),
    deps = [
        "//hw/doctor",
        "//sim",
        "//tests/hw/host:tree",
    ],
)
