load("@system//:libraries.bzl", "FOUND")
load("//tools:cc.bzl", "cc_module", "optimisation_copts")
load("//tools:cuda.bzl", "with_cuda")

WORKERS = {
    "asio": "//hw/socket:wiretwin-socket",
    "dpdk": "//hw/dpdk:wiretwin-dpdk",
    "verbs": "//hw/roce:wiretwin-roce",
}

cc_module(
    name = "terminal",
    srcs = glob(["terminal/*.cc"]),
    hdrs = glob(["terminal/*.h"]),
    optimisation = "light",
    deps = [
        "//model:internal",
        "//third_party:fmt",
    ],
)

cc_library(
    name = "command",
    srcs = ["command.cc"],
    hdrs = ["command.h"],
    copts = optimisation_copts("light"),
    deps = [
        ":terminal",
        "//model:internal",
        "//third_party:cli11",
    ],
)

# `predict` and `compare`, with what all commands share.
PREDICTING = [
    "brief.cc",
    "brief.h",
    "commands.h",
    "compare.cc",
    "context.cc",
    "context.h",
    "predict.cc",
]

cc_module(
    name = "predicting",
    srcs = PREDICTING,
    optimisation = "light",
    deps = [
        ":command",
        "//analysis",
        "//analysis/campaign",
        "//analysis/diagnose",
        "//analysis/explain",
        "//analysis/import",
        "//hw/host:survey",
        "//model:internal",
        "//model/quoting",
        "//scenarios:built_in",
        "//sim",
        "//third_party:fmt",
    ],
)

cc_module(
    name = "cli",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = PREDICTING + [
            "command.*",
            "*main.cc",
        ],
    ),
    optimisation = "light",
    visibility = ["//packaging:__pkg__"],
    deps = [
        ":predicting",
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
        "//hw/first_run",
        "//hw/fleet",
        "//hw/host",
        "//hw/runner",
        "//model:internal",
        "//third_party:fmt",
    ],
)

cc_library(
    name = "main",
    srcs = ["main.cc"],
    copts = optimisation_copts("light"),
    deps = [":cli"],
)

cc_binary(
    name = "wiretwin",
    data = select({
        # TSan's tests start only this worker.
        "//tools:tsan": [WORKERS["asio"]],
        "//conditions:default": [WORKERS[library] for library in FOUND if library in WORKERS],
    }) + with_cuda([
        "//hw/gpu:libwiretwin-gpu.so",
    ]),
    visibility = ["//visibility:public"],
    deps = [":main"],
)

# The same program, for targets that measure nothing and so need not wait for the workers to build.
cc_binary(
    name = "wiretwin_alone",
    visibility = ["//visibility:public"],
    deps = [":main"],
)

# Only `predict` and `compare`. `wiretwin_scenario` uses it, in other workspaces too.
cc_binary(
    name = "wiretwin_predict",
    srcs = ["predict_main.cc"],
    copts = optimisation_copts("light"),
    visibility = ["//visibility:public"],
    deps = [":predicting"],
)
