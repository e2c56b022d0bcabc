load("//tools:cc.bzl", "cc_module")

cc_module(
    name = "collective",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    # At -O2, GCC 12 adds up the values one at a time.
    copts = ["-ftree-vectorize"],
    optimisation = "full",
    visibility = [
        "//hw:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//hw/host",
        "//hw/protocol",
        "//model:internal",
        "//third_party:fmt",
    ],
)
