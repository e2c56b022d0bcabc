load("//tools:cc.bzl", "cc_module")

cc_module(
    name = "doctor",
    srcs = glob(["*.cc"]) + ["checks.h"],
    hdrs = [
        "doctor.h",
        "host_state.h",
    ],
    optimisation = "light",
    visibility = [
        "//cli:__pkg__",
        "//hw/first_run:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//hw/host",
        "//hw/host:survey",
        "//model:internal",
        "//model/quoting",
        "//third_party:fmt",
    ],
)
