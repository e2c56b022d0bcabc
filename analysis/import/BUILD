cc_library(
    name = "import",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["import.h"],
    ),
    hdrs = ["import.h"],
    visibility = [
        "//cli:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//model",
        "//third_party:fmt",
        "//third_party:json",
    ],
)
