load("@system//:libraries.bzl", "needs")
load("//tools:cc.bzl", "cc_program")
load(":package.bzl", "package_file")

package(default_visibility = ["//tests:__subpackages__"])

cc_program(
    name = "help_files",
    srcs = [
        "completion.cc",
        "help_files.cc",
        "help_files.h",
        "man_page.cc",
    ],
    optimisation = "none",
    deps = [
        "//cli",
        "//model:internal",
        "//scenarios:built_in",
        "//third_party:fmt",
    ],
)

# The generator is among the `srcs`, because as a tool it would compile the whole program again.
genrule(
    name = "help",
    srcs = [
        "completion.bash",
        "completion.zsh",
        ":help_files",
    ],
    outs = [
        "wiretwin.1",
        "wiretwin.bash",
        "wiretwin.zsh",
    ],
    cmd = """
        $(location :help_files) man >$(location wiretwin.1)
        $(location :help_files) bash | cat - $(location completion.bash) >$(location wiretwin.bash)
        $(location :help_files) zsh | cat - $(location completion.zsh) >$(location wiretwin.zsh)
    """,
    target_compatible_with = needs("dpkg"),
)

[
    package_file(
        name = name,
        out = out,
        data = [
            ":help",
            "//scenarios:shipped",
            "//schemas",
        ],
        program = "//cli:wiretwin",
        script = name + ".sh",
        target_compatible_with = needs("dpkg"),
    )
    for name, out in [
        ("deb", "wiretwin.deb"),
        ("tarball", "wiretwin.tar.gz"),
    ]
]

filegroup(
    name = "scripts",
    srcs = glob(["*.sh"]),
)
