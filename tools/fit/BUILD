load("//tools:cc.bzl", "cc_program")

cc_program(
    name = "fit",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    optimisation = "light",
    visibility = [
        "//scenarios:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//analysis",
        "//analysis/calibrate",
        "//model:internal",
        "//scenarios:built_in",
        "//sim",
        "//third_party:fmt",
    ],
)
