cc_library(
    name = "core",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//sim:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__pkg__",
    ],
    deps = [
        "//model:histogram",
        "//model:units",
    ],
)
