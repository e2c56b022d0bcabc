cc_library(
    name = "sim",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//model",
        "//sim/collectives",
        "//sim/core",
        "//sim/devices",
        "//sim/transports",
        "//third_party:fmt",
    ],
)
