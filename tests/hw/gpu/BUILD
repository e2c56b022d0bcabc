load("@system//:libraries.bzl", "needs")
load("//tests:unit_test.bzl", "unit_tests")
load("//tools:cc.bzl", "cc_module")

package(default_testonly = True)

cc_library(
    name = "serial_launch",
    hdrs = ["serial_launch.h"],
    deps = ["//hw/gpu:reorder"],
)

unit_tests(
    name = "unit",
    srcs = ["reorder_test.cc"],
    deps = [
        ":serial_launch",
        "//hw/compute",
        "//hw/gpu:reorder",
        "//tests/hw/compute:trials",
    ],
)

cc_module(
    name = "check_program",
    testonly = True,
    srcs = glob(["check*"]),
    linkstatic = True,
    optimisation = "full",
    deps = [
        "//hw/compute",
        "//hw/gpu:host_side",
        "//tests/hw/compute:trials",
    ],
)

# tools/gpu_check.sh builds the same without Bazel.
cc_binary(
    name = "check",
    deps = [
        ":check_program",
        "//hw/gpu",
    ],
)

cc_library(
    name = "stand_in",
    srcs = ["stand_in.cc"],
    copts = ["-fPIC"],
    linkstatic = True,
    deps = [
        ":serial_launch",
        "//hw/gpu:host_side",
    ],
    alwayslink = True,
)

cc_binary(
    name = "check_on_stand_in",
    deps = [
        ":check_program",
        ":stand_in",
    ],
)

cc_binary(
    name = "libstand-in.so",
    linkshared = True,
    deps = [":stand_in"],
)

sh_test(
    name = "plugin_test",
    srcs = ["plugin_test.sh"],
    data = [
        ":check",
        ":check_on_stand_in",
        ":libstand-in.so",
        "//cli:wiretwin",
    ],
    target_compatible_with = needs("dpdk"),
    deps = ["//tests/e2e:checks"],
)
