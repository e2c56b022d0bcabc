cc_library(
    name = "worker",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//hw:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//hw/collective",
        "//hw/compute",
        "//hw/compute:engine",
        "//hw/host",
        "//hw/protocol",
        "//model",
        "//third_party:fmt",
    ],
)
