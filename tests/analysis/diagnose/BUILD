load("//tests:unit_test.bzl", "unit_tests")

cc_library(
    name = "seeded_cells",
    testonly = True,
    srcs = ["seeded_cells.cc"],
    hdrs = ["seeded_cells.h"],
    visibility = ["//tests/benchmarks:__pkg__"],
    deps = [
        "//analysis/diagnose",
        "//model:internal",
        "//sim",
        "//tests/support:cells",
    ],
)

unit_tests(
    name = "diagnose",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":seeded_cells",
        "//analysis/diagnose",
        "//sim",
    ],
)
