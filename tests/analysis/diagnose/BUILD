load("//tests:unit_test.bzl", "unit_tests")
load("//tools:cc.bzl", "cc_module")

cc_module(
    name = "seeded_logs",
    testonly = True,
    srcs = [
        "seeded_logs.cc",
        "tool_output.cc",
    ],
    hdrs = [
        "seeded_logs.h",
        "tool_output.h",
    ],
    optimisation = "none",
    visibility = ["//tests/benchmarks:__pkg__"],
    deps = [
        "//analysis/diagnose",
        "//analysis/import",
        "//model:internal",
        "//sim",
        "//tests/support:cells",
        "//third_party:fmt",
    ],
)

unit_tests(
    name = "diagnose",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":seeded_logs",
        "//analysis/diagnose",
        "//sim",
    ],
)
