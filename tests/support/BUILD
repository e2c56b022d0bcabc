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
