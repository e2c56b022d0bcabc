"""Compiles CUDA kernels with the toolkit that system_libraries found."""

load("@system//:libraries.bzl", "FOUND", "NVCC", "NVCC_VERSION")

# Ada, Hopper and the Spark. Any other GPU compiles the intermediate code when it loads it.
_TARGETS = "--gpu-architecture=compute_75 --gpu-code=compute_75,sm_89,sm_90,sm_121"

def with_cuda(present, absent = []):
    """Chooses a list. The sanitizers' builds go without CUDA, which they cannot instrument."""
    return select({
        "//tools:sanitize": absent,
        "//tools:tsan": absent,
        "//conditions:default": present if "cuda" in FOUND else absent,
    })

def needs_cuda():
    """For `target_compatible_with`."""
    return with_cuda([], ["@platforms//:incompatible"])

def cuda_object(name, src, hdrs):
    """An object file for a cc_library's `srcs`.

    Args:
      name: The target's name.
      src: A .cu file.
      hdrs: The project's headers that it includes.
    """
    native.genrule(
        name = name,
        srcs = [src] + hdrs,
        outs = [name + ".pic.o"],
        # The version is there so that another toolkit compiles afresh.
        cmd = "'{}' ".format(NVCC) + select({
            Label("//tools:strict"): "--Werror all-warnings ",
            "//conditions:default": "",
        }) + "-std=c++20 -O3 -I{} -Xcompiler -fPIC {} -c $(location {}) -o $@ # {}".format(
            Label("//:BUILD").workspace_root or ".",
            _TARGETS,
            src,
            NVCC_VERSION,
        ),
        message = "Compiling CUDA",
        target_compatible_with = needs_cuda(),
    )
