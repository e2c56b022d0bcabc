load("//tests:unit_test.bzl", "unit_tests")

unit_tests(
    name = "sim",
    srcs = glob(["*_test.cc"]),
    deps = [
        "//sim",
        "//sim/core",
        "//sim/devices",
        "//sim/fabric",
        "//tests/support:random_cells",
        "//third_party:json",
    ],
)
