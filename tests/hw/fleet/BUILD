load("//tests:unit_test.bzl", "unit_tests")

unit_tests(
    name = "fleet",
    srcs = glob(["*_test.cc"]),
    deps = ["//hw/fleet"],
)

DATA = [
    "checks.sh",
    "//cli:wiretwin",
    "//tests/e2e:checks",
    "//tests/hw:bridge.sh",
    "//tests/hw:veth.sh",
]

sh_test(
    name = "bridge_test",
    srcs = ["bridge_test.sh"],
    data = DATA,
    # It makes namespaces of its own.
    tags = ["no-sandbox"],
)

# These need root, and daemons' packages that nobody should get unasked.
[
    sh_test(
        name = name + "_test",
        srcs = [name + "_test.sh"],
        data = DATA + ["//tools:" + name + ".sh"],
        tags = [
            "manual",
            "no-sandbox",
        ],
    )
    for name in [
        "slurm",
        "sshd",
    ]
]

test_suite(
    name = "launchers",
    tags = ["manual"],
    tests = [
        "slurm_test",
        "sshd_test",
    ],
)
