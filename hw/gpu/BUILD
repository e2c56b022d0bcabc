load("//tools:cuda.bzl", "cuda_object")

package(default_visibility = ["//tests:__subpackages__"])

cc_library(
    name = "reorder",
    hdrs = ["reorder.h"],
)

cuda_object(
    name = "reorder_object",
    src = "reorder.cu",
    hdrs = ["reorder.h"],
)

# All that runs on the host. It needs CUDA's libraries and `launch`, or stand-ins for them.
cc_library(
    name = "host_side",
    srcs = [
        "engine.cc",
        "kernels.cc",
        "runtime.cc",
    ],
    hdrs = [
        "kernels.h",
        "runtime.h",
    ],
    copts = ["-fPIC"],
    linkstatic = True,
    deps = [
        ":reorder",
        "//hw/compute:engine",
        "//third_party:cuda_headers",
    ],
    alwayslink = True,
)

cc_library(
    name = "gpu",
    srcs = [":reorder_object"],
    linkstatic = True,
    deps = [
        ":host_side",
        "//third_party:cuda",
    ],
    alwayslink = True,
)

# A worker loads it for a GPU workload. Nothing else links CUDA.
cc_binary(
    name = "libwiretwin-gpu.so",
    linkshared = True,
    visibility = ["//visibility:public"],
    deps = [":gpu"],
)
