load("//tools:cc.bzl", "optimisation_copts")

package(
    default_testonly = True,
    default_visibility = ["//tests:__subpackages__"],
)

cc_library(
    name = "cells",
    srcs = ["cells.cc"],
    hdrs = ["cells.h"],
    data = ["//scenarios:files"],
    deps = [
        "//model:internal",
        "//scenarios:built_in",
        "//sim",
        "//sim/core",
    ],
)

cc_library(
    name = "random_cells",
    hdrs = ["random_cells.h"],
    deps = ["//third_party:fmt"],
)

cc_library(
    name = "main",
    srcs = ["main.cc"],
    copts = optimisation_copts("none"),
    deps = ["//third_party:doctest"],
)

# All that a unit test needs.
cc_library(
    name = "support",
    srcs = ["checks.cc"],
    hdrs = ["checks.h"],
    copts = optimisation_copts("none"),
    deps = [
        ":cells",
        ":main",
        "//model:internal",
        "//third_party:doctest",
        "//third_party:fmt",
    ],
)
