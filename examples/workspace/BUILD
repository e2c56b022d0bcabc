load("@wiretwin//tools:scenario.bzl", "wiretwin_scenario")

# `bazel run :uplink` predicts uplink.yaml, and `bazel run :uplink.measure` measures it.
wiretwin_scenario(
    name = "uplink",
    data = ["my_server.yaml"],
)

cc_binary(
    name = "smallest_message",
    srcs = ["smallest_message.cc"],
    deps = [
        "@wiretwin//model",
        "@wiretwin//scenarios:built_in",
        "@wiretwin//sim",
    ],
)

cc_binary(
    name = "dctcp",
    srcs = ["dctcp.cc"],
    deps = [
        "@wiretwin//model",
        "@wiretwin//scenarios:built_in",
        "@wiretwin//sim",
    ],
)
