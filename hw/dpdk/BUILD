load("@system//:libraries.bzl", "DPDK_COPTS")
load("//tools:cc.bzl", "cc_module", "cc_program")

# The parts that need no DPDK to build or test.
cc_module(
    name = "plan",
    srcs = [
        "frame.cc",
        "plan.cc",
    ],
    hdrs = [
        "frame.h",
        "plan.h",
        "pool_layout.h",
    ],
    optimisation = "full",
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//hw/host",
        "//hw/protocol",
        "//model:internal",
        "//third_party:fmt",
    ],
)

cc_program(
    name = "wiretwin-dpdk",
    srcs = [
        "device.cc",
        "device.h",
        "eal.cc",
        "eal.h",
        "fanout.cc",
        "main.cc",
        "packet_sockets.cc",
        "packet_sockets.h",
        "pool.cc",
        "pool.h",
        "queues.cc",
        "queues.h",
        "steering.cc",
        "steering.h",
    ],
    # DPDK 22.11 still calls external buffers and their DMA mapping experimental.
    copts = DPDK_COPTS + ["-DALLOW_EXPERIMENTAL_API"],
    optimisation = "full",
    visibility = ["//visibility:public"],
    deps = [
        ":plan",
        "//hw/compute:engine",
        "//hw/host",
        "//hw/protocol",
        "//hw/worker",
        "//model:internal",
        "//third_party:dpdk",
        "//third_party:fmt",
    ],
)
