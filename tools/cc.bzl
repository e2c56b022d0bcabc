"""C++ targets that compile each folder as one file, and optimise only as far as pays.

Most of a small file's compile time goes into the standard library's headers, so the files of a
folder share one reading of them. Their private names must therefore differ. `--config=separate`
compiles each file alone, which also shows that it includes what it needs.
"""

_OPTIMISATION = {
    # The simulator, the workers, and the readers and writers of rows.
    "full": [],
    # Analyses, which may pass over many rows.
    "moderate": ["-O1"],
    # Code that runs once for a command. Not -O0: the linker keeps one copy of each inline function
    # for the whole program, and an unoptimised std::string makes reading rows four times as slow.
    "light": ["-Og"],
    # Tests, and generators of files.
    "none": ["-O0"],
}

# GCC takes an included source file for a header, in which a private type would be a fault.
_PREAMBLE = """#ifndef __clang__
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif
"""

def _unified_source(ctx):
    by_folder = {}
    for source in ctx.files.srcs:
        path = source.path.removeprefix(ctx.label.workspace_root + "/")
        by_folder.setdefault(path.rpartition("/")[0], []).append(path)
    outputs = []
    for folder, paths in by_folder.items():
        # Clang's analyser follows included source files only from a file named like this.
        output = ctx.actions.declare_file("{}/UnifiedSource-{}.cc".format(ctx.label.name, folder.replace("/", "-")))
        line = '#include "%s"  // NOLINT(bugprone-suspicious-include)\n'
        ctx.actions.write(output, _PREAMBLE + "".join([line % path for path in paths]))
        outputs.append(output)
    return [DefaultInfo(files = depset(outputs))]

_unified_sources = rule(
    implementation = _unified_source,
    attrs = {"srcs": attr.label_list(allow_files = [".cc"])},
)

def optimisation_copts(level):
    """The `copts` for `full`, `moderate`, `light` or `none`."""
    return select({Label("//tools:optimised"): _OPTIMISATION[level], "//conditions:default": []})

def cc_module(name, srcs, optimisation, copts = [], testonly = False, **kwargs):
    """A `cc_library`.

    Args:
      name: The library's name.
      srcs: Its source files and private headers.
      optimisation: `full`, `moderate`, `light` or `none`.
      copts: More flags for the compiler.
      testonly: Whether only tests may use it.
      **kwargs: Passed to cc_library.
    """
    sources = [src for src in srcs if src.endswith(".cc")]
    headers = [src for src in srcs if not src.endswith(".cc")]
    _unified_sources(
        name = name + "_unified",
        testonly = testonly,
        srcs = sources,
        visibility = ["//visibility:private"],
    )
    separate = Label("//tools:separate")
    native.cc_library(
        name = name,
        testonly = testonly,
        srcs = headers + select({separate: sources, "//conditions:default": [name + "_unified"]}),
        textual_hdrs = select({separate: [], "//conditions:default": sources}),
        copts = copts + optimisation_copts(optimisation),
        **kwargs
    )

def cc_program(name, visibility = None, testonly = False, tags = [], **kwargs):
    """A `cc_binary` of one `cc_module`, which takes the other arguments."""
    cc_module(name = name + "_code", testonly = testonly, tags = tags, alwayslink = True, **kwargs)
    native.cc_binary(
        name = name,
        testonly = testonly,
        tags = tags,
        visibility = visibility,
        deps = [name + "_code"],
    )
