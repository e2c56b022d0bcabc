cc_library(
    name = "fabric",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//sim:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//model",
        "//sim:two_ends",
        "//sim/core",
        "//sim/devices",
        "//third_party:fmt",
    ],
)
