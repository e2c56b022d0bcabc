cc_library(
    name = "campaign",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//analysis:__subpackages__",
        "//cli:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//analysis",
        "//model",
        "//third_party:fmt",
    ],
)
