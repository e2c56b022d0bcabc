cc_library(
    name = "collective",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    # At -O2, GCC 12 adds up the values one at a time.
    copts = ["-ftree-vectorize"],
    visibility = [
        "//hw:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//hw/host",
        "//hw/protocol",
        "//model",
        "//third_party:fmt",
    ],
)
