package(default_visibility = [
    "//hw:__subpackages__",
    "//tests:__subpackages__",
])

# What the GPU's plugin shares with the workers.
cc_library(
    name = "engine",
    hdrs = [
        "engine.h",
        "task.h",
    ],
    deps = ["//model:headers"],
)

cc_library(
    name = "compute",
    srcs = [
        "cpu.cc",
        "reference.cc",
    ],
    hdrs = [
        "cpu.h",
        "reference.h",
    ],
    deps = [
        ":engine",
        "//third_party:eigen",
    ],
)
