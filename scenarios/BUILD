load("//tools:embed.bzl", "embedded_files")
load("//tools:scenario.bzl", "wiretwin_scenario")

package(default_visibility = ["//tests:__subpackages__"])

embedded_files(
    name = "built_in",
    srcs = glob([
        "parts/*.yaml",
        "platforms/*.yaml",
        "priors/*.yaml",
        "software/*.yaml",
    ]),
    function = "wiretwin::built_in_descriptions",
    header = "built_in.h",
    visibility = ["//visibility:public"],
    deps = ["//model"],
)

filegroup(
    name = "shipped",
    srcs = glob([
        "**/*.csv",
        "**/*.yaml",
    ]),
    visibility = [
        "//packaging:__pkg__",
        "//tests:__subpackages__",
    ],
)

filegroup(
    name = "files",
    srcs = glob([
        "*.yaml",
        "endpoints/*.yaml",
        "measured/*.csv",
        "priors/*.yaml",
        "rules/*.yaml",
        "topologies/*.yaml",
        "traffic/*",
    ]),
)

wiretwin_scenario(
    name = "dgx_spark",
    src = "measured/spark-2026-07.csv",
    banner = """\
The authors of NVIDIA DAQIRI (github.com/NVIDIA/daqiri, b3fc8d8) measured a DGX
Spark in a 100 GbE loop. wiretwin now simulates each of their cells (set-ups).
The model was fitted to these cells, so expect larger errors on others.""",
    command = [
        "compare",
        "--brief",
        "--exit-zero",
    ],
)

# Rewrites the fitted files in platforms/, and their errors in docs/accuracy.md.
alias(
    name = "fit",
    actual = "//tools/fit",
)

[
    sh_binary(
        name = "fit_" + platform.replace("-", "_"),
        srcs = ["fit.sh"],
        args = [platform],
        data = ["//tools/fit"],
    )
    for platform in [
        "dgx-spark",
        "igx-orin",
        "ndv4",
        "hgx-h100",
    ]
]

wiretwin_scenario(name = "calibration")

wiretwin_scenario(name = "smoke")

wiretwin_scenario(name = "payload_batch")

wiretwin_scenario(name = "multi_queue")

wiretwin_scenario(name = "drop_curve")

wiretwin_scenario(name = "drop_curve_matrix")

wiretwin_scenario(name = "roce_sizes")

wiretwin_scenario(name = "socket_pairs")

wiretwin_scenario(name = "gpu_workloads")

wiretwin_scenario(name = "overlap")

wiretwin_scenario(name = "incast")

wiretwin_scenario(name = "digitiser")

wiretwin_scenario(
    name = "all_reduce_beside_incast",
    data = glob(["traffic/all_reduce_*"]),
)

wiretwin_scenario(
    name = "two_switches",
    data = glob(["*/two_switches*"]),
)

wiretwin_scenario(
    name = "web_search",
    data = glob(["traffic/web_search*"]),
)

wiretwin_scenario(name = "collectives")

wiretwin_scenario(name = "training_step")

wiretwin_scenario(name = "llm_on_sparks")

wiretwin_scenario(name = "study_fill_200")

wiretwin_scenario(name = "study_nic_400")

wiretwin_scenario(name = "study_smallest_packet")
