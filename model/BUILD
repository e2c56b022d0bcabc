# Depends on nothing else in this repository; everything else may depend on it.
package(default_visibility = ["//visibility:public"])

cc_library(
    name = "units",
    hdrs = ["units.h"],
)

cc_library(
    name = "model",
    srcs = glob(["*.cc"]),
    hdrs = glob(
        ["*.h"],
        exclude = ["units.h"],
    ),
    linkopts = ["-pthread"],
    deps = [
        ":units",
        "//third_party:csv",
        "//third_party:fmt",
        "//third_party:json",
        "//third_party:yaml",
    ],
)
