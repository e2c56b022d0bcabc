load("@system//:libraries.bzl", "FOUND")
load("//tools:cuda.bzl", "with_cuda")

WORKERS = {
    "asio": "//hw/socket:wiretwin-socket",
    "dpdk": "//hw/dpdk:wiretwin-dpdk",
    "verbs": "//hw/roce:wiretwin-roce",
}

cc_library(
    name = "command",
    srcs = ["command.cc"],
    hdrs = ["command.h"],
    copts = ["-O0"],  # It runs once, and takes long to optimise.
    deps = ["//third_party:cli11"],
)

cc_library(
    name = "cli",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = [
            "command.*",
            "main.cc",
        ],
    ),
    visibility = ["//packaging:__pkg__"],
    deps = [
        ":command",
        "//analysis",
        "//analysis/calibrate",
        "//analysis/campaign",
        "//analysis/diagnose",
        "//analysis/explain",
        "//analysis/fleet",
        "//analysis/import",
        "//analysis/report",
        "//analysis/rules",
        "//hw/control",
        "//hw/doctor",
        "//hw/fleet",
        "//hw/host",
        "//hw/host:survey",
        "//model",
        "//scenarios:built_in",
        "//sim",
        "//third_party:fmt",
    ],
)

cc_library(
    name = "main",
    srcs = ["main.cc"],
    deps = [":cli"],
)

cc_binary(
    name = "wiretwin",
    data = [WORKERS[library] for library in FOUND if library in WORKERS] + with_cuda([
        "//hw/gpu:libwiretwin-gpu.so",
    ]),
    visibility = ["//visibility:public"],
    deps = [":main"],
)

# The same program, for targets that only predict and so need not wait for the workers to build.
cc_binary(
    name = "wiretwin_alone",
    visibility = ["//visibility:public"],
    deps = [":main"],
)
