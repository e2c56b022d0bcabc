cc_binary(
    name = "wiretwin-socket",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//visibility:public"],
    deps = [
        "//hw/collective",
        "//hw/host",
        "//hw/worker",
        "//model",
        "//third_party:asio",
        "//third_party:fmt",
    ],
)
