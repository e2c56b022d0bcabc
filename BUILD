exports_files([
    ".clang-tidy",
    "bazelw",
])

alias(
    name = "wiretwin",
    actual = "//cli:wiretwin",
    visibility = ["//visibility:public"],
)
