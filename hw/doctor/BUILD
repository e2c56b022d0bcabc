cc_library(
    name = "doctor",
    srcs = glob(["*.cc"]) + ["checks.h"],
    hdrs = [
        "doctor.h",
        "host_state.h",
    ],
    copts = ["-O0"],  # It runs once, and takes long to optimise.
    visibility = [
        "//cli:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//hw/host",
        "//hw/host:survey",
        "//model",
        "//third_party:fmt",
    ],
)
