# For the `data` of a test tagged `local` and `exclusive`, which starts `tools/vm/run.sh`.
filegroup(
    name = "vm",
    srcs = [
        "devices.sh",
        "image.sh",
        "init.sh",
        "run.sh",
        "//tools:install.sh",
    ],
    visibility = ["//tests:__subpackages__"],
)
