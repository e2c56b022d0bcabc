load("//tools:cc.bzl", "cc_module")

package(default_visibility = [
    "//hw:__subpackages__",
    "//tests:__subpackages__",
])

# For code that encodes no message, and so need not wait for JSON to compile.
cc_library(
    name = "types",
    hdrs = glob(["*.h"]),
    deps = ["//model:internal"],
)

cc_module(
    name = "protocol",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    optimisation = "moderate",
    deps = [
        "//model:internal",
        "//third_party:json",
    ],
)
