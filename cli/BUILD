cc_binary(
    name = "wiretwin",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//visibility:public"],
    deps = [
        "//analysis",
        "//model",
        "//scenarios:built_in",
        "//sim",
        "//third_party:cli11",
        "//third_party:fmt",
    ],
)
