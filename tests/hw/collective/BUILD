load("//tests:unit_test.bzl", "unit_tests")

unit_tests(
    name = "unit",
    srcs = ["executor_test.cc"],
    deps = [
        "//hw/collective",
        "//hw/control",
    ],
)

DATA = [
    "//cli:wiretwin",
    "//tests/hw:bridge.sh",
    "//tests/hw:veth.sh",
]

sh_test(
    name = "tcp_test",
    srcs = ["tcp_test.sh"],
    data = DATA + [
        "//tests/e2e:checks",
        "//tests/hw/socket:checks.sh",
    ],
    # It makes namespaces of its own.
    tags = ["no-sandbox"],
)

sh_binary(
    name = "shaped",
    testonly = True,
    srcs = ["shaped.sh"],
    data = DATA,
    tags = ["manual"],
)
