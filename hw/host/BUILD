cc_library(
    name = "host",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//cli:__pkg__",
        "//hw:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//hw/protocol",
        "//model",
        "//third_party:fmt",
    ],
)
