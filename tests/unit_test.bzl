"""A doctest binary for each source file."""

load("//tools:cc.bzl", "cc_module")

def unit_tests(name, srcs, deps = [], data = []):
    """Declares the tests, and a suite of them all.

    The files are compiled together, and each test runs only the cases of its own.

    Args:
      name: The suite's name.
      srcs: One file for each test.
      deps: What they need besides the model.
      data: The files that they read.
    """
    cc_module(
        name = name + "_cases",
        testonly = True,
        srcs = srcs,
        data = data,
        # The time goes into the code under test, and optimising doctest's macros is slow.
        optimisation = "none",
        deps = deps + [
            "//model:internal",
            "//tests/support",
        ],
        alwayslink = True,
    )
    for src in srcs:
        native.cc_test(
            name = src.removesuffix(".cc"),
            args = ["--source-file=*/" + src],
            linkstatic = True,
            tags = ["unit"],
            deps = [name + "_cases"],
        )
    native.test_suite(name = name, tests = [src.removesuffix(".cc") for src in srcs])
