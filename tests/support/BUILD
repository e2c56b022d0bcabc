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
        "//model",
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

# All that a unit test needs, `main` included.
cc_library(
    name = "support",
    srcs = [
        "checks.cc",
        "main.cc",
    ],
    hdrs = ["checks.h"],
    deps = [
        ":cells",
        "//model",
        "//third_party:doctest",
        "//third_party:fmt",
    ],
)
