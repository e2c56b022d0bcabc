load("//tests:unit_test.bzl", "unit_tests")
load("//tools:cc.bzl", "optimisation_copts")

filegroup(
    name = "version_1",
    srcs = glob(["version_1/*"]),
    visibility = ["//tests:__subpackages__"],
)

unit_tests(
    name = "files",
    srcs = ["compatibility_test.cc"],
    data = [":version_1"],
    deps = [
        "//analysis/rules",
        "//hw/control",
    ],
)

# Each is compiled alone, against only the public labels.
[
    cc_test(
        name = name,
        srcs = ["version_1/" + name + ".cc"],
        copts = optimisation_copts("none"),
        linkstatic = True,
        deps = deps + [
            "//scenarios:built_in",
            "//sim",
            "//tests/support:main",
        ],
    )
    for name, deps in [
        (
            "api_test",
            ["//model"],
        ),
        ("program_test", []),
    ]
]

sh_test(
    name = "interface_test",
    srcs = ["interface_test.sh"],
    data = [
        "interface.sh",
        ":version_1",
        "//cli:wiretwin",
    ],
    deps = ["//tests/e2e:checks"],
)
