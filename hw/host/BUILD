package(default_visibility = [
    "//cli:__pkg__",
    "//hw:__subpackages__",
    "//tests:__subpackages__",
])

SURVEY = [
    "cores",
    "pci",
    "sysfs",
    "this_machine",
]

cc_library(
    name = "host",
    srcs = glob(
        ["*.cc"],
        exclude = [name + ".cc" for name in SURVEY],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = [name + ".h" for name in SURVEY],
    ),
    deps = [
        "//hw/protocol",
        "//model",
        "//third_party:fmt",
    ],
)

# The whole machine's description. It stands apart so that the workers need no hwloc.
cc_library(
    name = "survey",
    srcs = [name + ".cc" for name in SURVEY],
    hdrs = [name + ".h" for name in SURVEY],
    deps = [
        ":host",
        "//model",
        "//third_party:fmt",
        "//third_party:hwloc",
    ],
)
