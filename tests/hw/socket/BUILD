exports_files(["checks.sh"])

[
    sh_test(
        name = name,
        srcs = [name + ".sh"],
        data = [
            "checks.sh",
            "//cli:wiretwin",
            "//scenarios:files",
            "//scenarios:socket_pairs.measure",
            "//tests/e2e:checks",
            "//tests/hw:veth.sh",
            "//tools:spark_loop.sh",
        ],
        # It makes namespaces of its own.
        tags = [
            "no-sandbox",
            "threads",
        ],
    )
    for name in [
        "faults_test",
        "traffic_test",
    ]
]
