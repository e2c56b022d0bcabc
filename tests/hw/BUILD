load("//tests:unit_test.bzl", "unit_tests")

exports_files(["veth.sh"])

unit_tests(
    name = "hw",
    srcs = glob(["*_test.cc"]),
    deps = [
        "//hw/control",
        "//hw/worker",
    ],
)
