load("//tools:cc.bzl", "cc_module")
load(":public_headers.bzl", "PUBLIC_HEADERS", "generate_public_headers")

# Depends on nothing else in this repository; everything else may depend on it.
package(default_visibility = ["//:__subpackages__"])

generate_public_headers()

cc_library(
    name = "model",
    hdrs = PUBLIC_HEADERS,
    visibility = ["//visibility:public"],
    deps = [":internal"],
)

# The types alone, for code that should link none of the libraries.
cc_library(
    name = "headers",
    hdrs = PUBLIC_HEADERS,
    visibility = ["//visibility:public"],
    deps = [":internal_headers"],
)

cc_library(
    name = "units",
    srcs = ["base/units.h"],
    hdrs = ["units.h"],
    visibility = ["//visibility:public"],
)

cc_library(
    name = "histogram",
    srcs = [
        "base/histogram.cc",
        "base/histogram.h",
    ],
    hdrs = ["histogram.h"],
    visibility = ["//visibility:public"],
    deps = [":units"],
)

cc_library(
    name = "internal_headers",
    hdrs = glob(["*/*.h"]),
)

cc_module(
    name = "internal",
    srcs = glob(
        ["*/*.cc"],
        exclude = ["base/histogram.cc"],
    ),
    hdrs = glob(["*/*.h"]),
    linkopts = ["-pthread"],
    optimisation = "full",
    deps = [
        ":histogram",
        "//third_party:csv",
        "//third_party:fmt",
        "//third_party:json",
        "//third_party:yaml",
    ],
)
