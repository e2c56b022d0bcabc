cc_library(
    name = "sim",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//cli:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//model",
        "//sim/core",
        "//sim/devices",
        "//sim/transports",
        "//third_party:fmt",
    ],
)
