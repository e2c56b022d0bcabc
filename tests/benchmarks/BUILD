# `manual` keeps ns-3 out of `//...`; bazelw installs it when a command names this package.
cc_binary(
    name = "speed",
    testonly = True,
    srcs = [
        "ns3_peer.cc",
        "ns3_peer.h",
        "speed.cc",
    ],
    tags = ["manual"],
    deps = [
        "//analysis",
        "//model:internal",
        "//sim",
        "//tests/support:cells",
        "//third_party:fmt",
        "//third_party:ns3",
    ],
)

cc_binary(
    name = "diagnosis",
    testonly = True,
    srcs = ["diagnosis.cc"],
    tags = ["manual"],
    deps = [
        "//sim",
        "//tests/analysis/diagnose:seeded_logs",
        "//third_party:fmt",
    ],
)

cc_binary(
    name = "modes",
    testonly = True,
    srcs = ["modes.cc"],
    deps = [
        "//tests/support:cells",
        "//tests/support:random_cells",
        "//third_party:fmt",
    ],
)

[
    sh_binary(
        name = name,
        testonly = True,
        srcs = [name + ".sh"],
        data = ["//cli:wiretwin"] + more,
        tags = ["manual"],
    )
    for name, more in [
        (
            "calibrate",
            ["//scenarios:files"],
        ),
        (
            "dpdk",
            ["pairs.sh"],
        ),
        (
            "roce",
            [
                "pairs.sh",
                "//tools/vm",
            ],
        ),
        (
            "sockets",
            [
                "pairs.sh",
                "//tests/hw:bridge.sh",
                "//tests/hw:veth.sh",
            ],
        ),
        ("workloads", []),
    ]
]

cc_binary(
    name = "files",
    testonly = True,
    srcs = ["files.cc"],
    deps = [
        "//analysis/import",
        "//model:internal",
        "//scenarios:built_in",
        "//third_party:fmt",
    ],
)
