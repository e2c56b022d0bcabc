sh_test(
    name = "help_test",
    srcs = ["help_test.sh"],
    data = [
        "complete.zsh",
        "//cli:wiretwin_alone",
        "//packaging:help",
    ],
    deps = ["//tests/e2e:checks"],
)

sh_test(
    name = "packages_test",
    srcs = ["packages_test.sh"],
    data = [
        "use.sh",
        "//cli:wiretwin",
        "//packaging:help",
        "//packaging:scripts",
        "//packaging:wiretwin.deb",
        "//packaging:wiretwin.tar.gz",
        "//scenarios:shipped",
        "//schemas",
    ],
    deps = ["//tests/e2e:checks"],
)

sh_test(
    name = "schemas_test",
    srcs = ["schemas_test.sh"],
    data = [
        "//cli:wiretwin",
        "//scenarios:shipped",
        "//schemas",
        "//tests/compatibility:version_1",
        "//tools:schemas",
    ],
    deps = ["//tests/e2e:checks"],
)
