"""A doctest binary for each source file."""

def unit_tests(name, srcs, deps = []):
    """Declares the tests, and a suite of them all.

    Args:
      name: The suite's name.
      srcs: One file for each test.
      deps: What they need besides the model.
    """
    for src in srcs:
        native.cc_test(
            name = src.removesuffix(".cc"),
            srcs = [src],
            # The time goes into the code under test, and optimising doctest's macros is slow.
            copts = ["-O0"],
            linkstatic = True,
            tags = ["unit"],
            deps = deps + [
                "//model",
                "//tests/support",
            ],
        )
    native.test_suite(name = name, tests = [src.removesuffix(".cc") for src in srcs])
