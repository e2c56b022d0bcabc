load("@system//:libraries.bzl", "FOUND")
load("//tests:unit_test.bzl", "unit_tests")

exports_files([
    "bridge.sh",
    "veth.sh",
])

unit_tests(
    name = "hw",
    srcs = glob(["*_test.cc"]),
    deps = [
        "//hw/compute",
        "//hw/control",
        "//hw/first_run",
        "//hw/worker",
    ],
)

[
    sh_test(
        name = name,
        srcs = [name + ".sh"],
        args = [
            "tcp",
            "udp",
        ] + (["dpdk"] if "dpdk" in FOUND else []),
        data = ["//cli:wiretwin"],
        deps = ["//tests/e2e:checks"],
    )
    for name in [
        "timing_test",
        "workloads_test",
    ]
]
