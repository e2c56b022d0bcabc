load("//tests:unit_test.bzl", "unit_tests")
load("//tools:cc.bzl", "optimisation_copts")

cc_library(
    name = "imports",
    testonly = True,
    srcs = ["imports.cc"],
    hdrs = ["imports.h"],
    copts = optimisation_copts("none"),
    data = [":corpus"],
    deps = [
        "//analysis/import",
        "//tests/support:cells",
        "//third_party:fmt",
    ],
)

unit_tests(
    name = "import",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":imports",
        ":parsers",
    ],
)

cc_library(
    name = "parsers",
    testonly = True,
    srcs = ["parsers.cc"],
    hdrs = ["parsers.h"],
    copts = optimisation_copts("none"),
    deps = [
        "//analysis/import",
        "//analysis/rules",
        "//hw/fleet",
        "//model:internal",
        "//scenarios:built_in",
    ],
)

# It needs clang and instrumented libraries, which tools/fuzz.sh sees to.
cc_binary(
    name = "fuzzer",
    testonly = True,
    srcs = ["fuzzer.cc"],
    linkopts = ["-fsanitize=fuzzer"],
    tags = ["manual"],
    deps = [":parsers"],
)

filegroup(
    name = "corpus",
    srcs = glob(["corpus/*"]),
    visibility = ["//tests:__subpackages__"],
)
