cc_library(
    name = "rules",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//cli:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//analysis",
        "//model",
        "//third_party:fmt",
        "//third_party:json",
        "//third_party:pcre2",
        "//third_party:yaml",
    ],
)
