filegroup(
    name = "version_1",
    srcs = glob(["version_1/*"]),
    visibility = ["//tests:__subpackages__"],
)

cc_test(
    name = "compatibility_test",
    srcs = ["compatibility_test.cc"],
    copts = ["-O0"],
    data = [":version_1"],
    linkstatic = True,
    deps = [
        "//model",
        "//tests/support",
    ],
)
