load("//tools:cc.bzl", "cc_module")

package(default_visibility = [
    "//cli:__pkg__",
    "//hw:__subpackages__",
    "//tests:__subpackages__",
])

SURVEY = [
    "cores",
    "pci",
    "this_machine",
]

cc_module(
    name = "host",
    srcs = glob(
        ["*.cc"],
        exclude = [name + ".cc" for name in SURVEY],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = [name + ".h" for name in SURVEY],
    ),
    optimisation = "light",
    deps = [
        "//hw/protocol:types",
        "//model:internal",
        "//third_party:fmt",
        "//third_party:mnl",
    ],
)

# The whole machine's description. It stands apart so that the workers need no hwloc.
cc_module(
    name = "survey",
    srcs = [name + ".cc" for name in SURVEY],
    hdrs = [name + ".h" for name in SURVEY],
    optimisation = "light",
    deps = [
        ":host",
        "//model:internal",
        "//third_party:fmt",
        "//third_party:hwloc",
    ],
)
