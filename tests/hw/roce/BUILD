load("//tests:unit_test.bzl", "unit_tests")

unit_tests(
    name = "unit",
    srcs = ["plan_test.cc"],
    deps = ["//hw/roce:plan"],
)

sh_test(
    name = "soft_roce_test",
    timeout = "long",
    srcs = ["soft_roce_test.sh"],
    data = [
        "//cli:wiretwin",
        "//hw/roce:wiretwin-roce",
        "//tools/vm",
    ],
    tags = [
        "exclusive",
        "local",
        "vm",
    ],
    deps = ["//tests/e2e:checks"],
)
