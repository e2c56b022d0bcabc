load("//tools:cc.bzl", "cc_module")

# Apart from `//model`, so that a program which links only that needs no utf8proc.
cc_module(
    name = "quoting",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    optimisation = "moderate",
    visibility = ["//:__subpackages__"],
    deps = [
        "//third_party:fmt",
        "//third_party:utf8proc",
    ],
)
