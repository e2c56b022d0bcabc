# Depends on nothing else in this repository; everything else may depend on it.
package(default_visibility = ["//visibility:public"])

cc_library(
    name = "units",
    hdrs = ["units.h"],
)

cc_library(
    name = "histogram",
    srcs = ["histogram.cc"],
    hdrs = ["histogram.h"],
    deps = [":units"],
)

# For the GPU's plugin, which needs the types but should link none of the libraries.
cc_library(
    name = "headers",
    hdrs = glob(["*.h"]),
)

cc_library(
    name = "model",
    srcs = glob(
        ["*.cc"],
        exclude = ["histogram.cc"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = [
            "histogram.h",
            "units.h",
        ],
    ),
    linkopts = ["-pthread"],
    deps = [
        ":histogram",
        ":units",
        "//third_party:csv",
        "//third_party:fmt",
        "//third_party:json",
        "//third_party:yaml",
    ],
)
