load("@system//:libraries.bzl", "needs")
load("//tests:unit_test.bzl", "unit_tests")

unit_tests(
    name = "unit",
    srcs = glob(["*_test.cc"]),
    deps = [
        "//hw/dpdk:plan",
        "//third_party:fmt",
    ],
)

sh_library(
    name = "checks",
    srcs = ["checks.sh"],
    data = ["//cli:wiretwin"],
    target_compatible_with = needs("dpdk"),
    deps = ["//tests/e2e:checks"],
)

sh_test(
    name = "memif_test",
    srcs = ["memif_test.sh"],
    deps = [":checks"],
)

sh_test(
    name = "af_packet_test",
    srcs = ["af_packet_test.sh"],
    deps = [":checks"],
)

sh_test(
    name = "pci_test",
    timeout = "long",
    srcs = ["pci_test.sh"],
    data = ["//tools/vm"],
    tags = [
        "exclusive",
        "local",
        "vm",
    ],
    deps = [":checks"],
)
