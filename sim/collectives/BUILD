cc_library(
    name = "collectives",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//sim:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//model",
        "//sim/core",
        "//sim/devices",
        "//third_party:fmt",
    ],
)
