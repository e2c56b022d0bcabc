exports_files([
    ".bazelversion",
    ".clang-tidy",
    "bazelw",
])

alias(
    name = "wiretwin",
    actual = "//cli:wiretwin",
    visibility = ["//visibility:public"],
)
