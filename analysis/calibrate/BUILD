load("//tools:cc.bzl", "cc_module", "optimisation_copts")

package(default_visibility = [
    "//analysis/api:__pkg__",
    "//cli:__pkg__",
    "//tests:__subpackages__",
    "//tools/fit:__pkg__",
])

# Apart, so that Eigen is compiled again only when this changes.
cc_library(
    name = "least_squares",
    srcs = ["least_squares.cc"],
    hdrs = ["least_squares.h"],
    copts = optimisation_copts("moderate"),
    deps = ["//third_party:eigen"],
)

cc_module(
    name = "calibrate",
    srcs = glob(
        ["*.cc"],
        exclude = ["least_squares.cc"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = ["least_squares.h"],
    ),
    optimisation = "moderate",
    deps = [
        ":least_squares",
        "//analysis",
        "//model:internal",
        "//third_party:fmt",
        "//third_party:yaml",
    ],
)
