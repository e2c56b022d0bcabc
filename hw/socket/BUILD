load("//tools:cc.bzl", "cc_program")

cc_program(
    name = "wiretwin-socket",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    optimisation = "full",
    visibility = ["//visibility:public"],
    deps = [
        "//hw/collective",
        "//hw/host",
        "//hw/worker",
        "//model:internal",
        "//third_party:asio",
        "//third_party:fmt",
    ],
)
