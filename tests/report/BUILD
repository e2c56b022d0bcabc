DATA = [
    "//cli:wiretwin_alone",
    "//scenarios:files",
]

sh_test(
    name = "pages_test",
    srcs = ["pages_test.sh"],
    data = DATA,
    deps = ["//tests/e2e:checks"],
)

sh_test(
    name = "reproduce_test",
    srcs = ["reproduce_test.sh"],
    data = [
        "//cli:wiretwin",
        "//scenarios:files",
    ],
    deps = ["//tests/e2e:checks"],
)

sh_test(
    name = "browser_test",
    srcs = ["browser_test.sh"],
    data = DATA + ["layout.js"],
    env_inherit = ["PATH"],
    # It needs Chromium, and makes a namespace of its own.
    tags = [
        "manual",
        "no-sandbox",
    ],
    deps = ["//tests/e2e:checks"],
)

sh_binary(
    name = "scaling",
    srcs = ["scaling.sh"],
    data = ["//cli:wiretwin_alone"],
)
