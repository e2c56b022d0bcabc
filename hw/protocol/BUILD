cc_library(
    name = "protocol",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//hw:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//model",
        "//third_party:json",
    ],
)
