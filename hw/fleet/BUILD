cc_library(
    name = "fleet",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//cli:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//hw/control",
        "//model",
        "//third_party:fmt",
    ],
)
