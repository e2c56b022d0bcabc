"""clang-tidy as an aspect, so that each file is checked once and cached: `build --config=tidy`."""

# Path analysis takes three quarters of the time, so `--config=quick` keeps it to these folders.
_ALWAYS_ANALYSED = ("analysis/import/", "analysis/rules/", "hw/", "model/")

def _clang_tidy(target, ctx):
    if CcInfo not in target:
        return []
    context = target[CcInfo].compilation_context
    stamps = []
    for source in getattr(ctx.rule.files, "srcs", []):
        is_ours = source.is_source or source.basename.startswith("UnifiedSource")
        if not is_ours or source.extension != "cc":
            continue
        stamp = ctx.actions.declare_file("{}.tidy/{}".format(target.label.name, source.short_path))
        arguments = ctx.actions.args()
        arguments.add(stamp)
        if ctx.var.get("quick") and not (target.label.package + "/").startswith(_ALWAYS_ANALYSED):
            arguments.add("--checks=-clang-analyzer-*")
        arguments.add_all([source, "--", "-std=c++20"])

        # The deep mode spends most of its time inside the standard library.
        arguments.add_all(["-Xclang", "-analyzer-config", "-Xclang", "mode=shallow"])

        # The compiler reports these, and clang finds false ones in libstdc++ 12.
        arguments.add("-Wno-deprecated-declarations")
        arguments.add_all(getattr(ctx.rule.attr, "copts", []))
        arguments.add_all(context.quote_includes, before_each = "-iquote")
        arguments.add_all(context.system_includes, before_each = "-isystem")
        arguments.add_all(depset(transitive = [context.defines, context.local_defines]), format_each = "-D%s")
        ctx.actions.run_shell(
            inputs = depset([source, ctx.file._config], transitive = [context.headers]),
            outputs = [stamp],
            arguments = [arguments],
            command = """
                stamp=$1; shift
                clang-tidy-22 --quiet --config-file={} "$@" >"$stamp" 2>&1 || {{ cat "$stamp"; exit 1; }}
            """.format(ctx.file._config.path),
            mnemonic = "ClangTidy",
            progress_message = "Linting " + source.short_path,
            use_default_shell_env = True,
        )
        stamps.append(stamp)
    return [OutputGroupInfo(tidy = depset(stamps))]

clang_tidy = aspect(
    implementation = _clang_tidy,
    attrs = {"_config": attr.label(default = "//:.clang-tidy", allow_single_file = True)},
)
