sh_library(
    name = "checks",
    srcs = ["checks.sh"],
    visibility = ["//tests:__subpackages__"],
)

sh_test(
    name = "cli_test",
    srcs = ["cli_test.sh"],
    data = [
        "//cli:wiretwin",
        "//scenarios:dgx_spark",
        "//scenarios:drop_curve",
        "//scenarios:drop_curve_matrix",
        "//scenarios:gpu_workloads",
        "//scenarios:multi_queue",
        "//scenarios:overlap",
        "//scenarios:payload_batch",
        "//scenarios:roce_sizes",
        "//scenarios:smoke",
        "//scenarios:socket_pairs",
        "//scenarios:study_nic_400",
    ],
    deps = [":checks"],
)

[
    sh_test(
        name = name,
        srcs = [name + ".sh"],
        data = [
            "//cli:wiretwin",
            "//tests/hw:veth.sh",
        ],
        # It makes namespaces of its own.
        tags = ["no-sandbox"],
        deps = [":checks"],
    )
    for name in [
        "campaign_test",
        "doctor_test",
    ]
]

sh_test(
    name = "terminal_test",
    srcs = ["terminal_test.sh"],
    data = [
        "//cli:wiretwin",
        "//scenarios:dgx_spark",
        "//scenarios:files",
    ],
    deps = [":checks"],
)

sh_test(
    name = "calibrate_test",
    srcs = ["calibrate_test.sh"],
    data = ["//cli:wiretwin"],
    deps = [":checks"],
)

sh_test(
    name = "bazelw_test",
    srcs = ["bazelw_test.sh"],
    data = [
        "//:.bazelversion",
        "//:bazelw",
        "//tools:install.sh",
    ],
    deps = [":checks"],
)

sh_test(
    name = "docs_test",
    srcs = ["docs_test.sh"],
    data = [
        "//docs:measuring.md",
        "//docs:reference.md",
        "//tools:reference",
    ],
    deps = [":checks"],
)

sh_test(
    name = "fit_test",
    size = "large",
    srcs = ["fit_test.sh"],
    data = [
        "//docs:accuracy.md",
        "//scenarios:shipped",
        "//tools/fit",
    ],
    deps = [":checks"],
)

sh_test(
    name = "rules_test",
    srcs = ["rules_test.sh"],
    data = [
        "//cli:wiretwin_alone",
        "//scenarios:files",
        "//tests/import:corpus",
    ],
    deps = [":checks"],
)

sh_test(
    name = "import_test",
    srcs = ["import_test.sh"],
    data = [
        "//cli:wiretwin",
        "//tests/import:corpus",
    ],
    deps = [":checks"],
)

[
    sh_test(
        name = name,
        srcs = [name + ".sh"],
        data = ["//cli:wiretwin_alone"],
        deps = [":checks"],
    )
    for name in [
        "diagnose_test",
        "traffic_test",
    ]
]
