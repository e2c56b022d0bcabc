cc_library(
    name = "control",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//cli:__pkg__",
        "//hw/fleet:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//hw/collective",
        "//hw/host",
        "//hw/protocol",
        "//model",
        "//third_party:fmt",
    ],
)
