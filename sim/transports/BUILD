cc_library(
    name = "transports",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//sim:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//model",
        "//sim/core",
        "//sim/devices",
    ],
)
