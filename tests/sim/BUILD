load("//tests:unit_test.bzl", "unit_tests")

unit_tests(
    name = "sim",
    srcs = glob(["*_test.cc"]),
    deps = [
        "//analysis",
        "//analysis/api",
        "//sim",
        "//sim/collective",
        "//sim/core",
        "//sim/flows",
        "//sim/nic",
        "//sim/run",
        "//sim/transport",
        "//tests/support:random_cells",
        "//third_party:json",
    ],
)
