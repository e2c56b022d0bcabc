"""Gives a scenario file a `bazel run` target."""

def _quote(text):
    return "'" + text.replace("'", "'\\''") + "'"

def _launcher(ctx):
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    lines = ["#!/bin/sh", 'files="${RUNFILES_DIR:-$0.runfiles}/%s"' % ctx.workspace_name]

    # wiretwin moves to the user's directory, so the scenario's path must be absolute.
    lines.append('files=$(cd "$files" && pwd) || exit 3')
    if ctx.attr.banner:
        lines.append("printf '%%s\\n\\n' %s >&2" % _quote(ctx.attr.banner))
    lines.append('exec "$files"/{} {} "$files"/{} "$@"\n'.format(
        _quote(ctx.executable.wiretwin.short_path),
        " ".join([_quote(word) for word in ctx.attr.command]),
        _quote(ctx.file.src.short_path),
    ))
    ctx.actions.write(script, "\n".join(lines), is_executable = True)
    runfiles = ctx.runfiles([ctx.file.src] + ctx.files.data)
    runfiles = runfiles.merge(ctx.attr.wiretwin[DefaultInfo].default_runfiles)
    return [DefaultInfo(executable = script, runfiles = runfiles)]

_scenario_launcher = rule(
    implementation = _launcher,
    executable = True,
    attrs = {
        "banner": attr.string(),
        "command": attr.string_list(),
        "data": attr.label_list(allow_files = True),
        "src": attr.label(allow_single_file = True, mandatory = True),
        "wiretwin": attr.label(mandatory = True, executable = True, cfg = "target"),
    },
)

def wiretwin_scenario(name, src = None, command = ["predict"], banner = "", **kwargs):
    """`bazel run :name -- ARGS` runs `wiretwin predict src ARGS`, and `:name.measure` measures it.

    Args:
      name: The target's name.
      src: A scenario or results file; `name.yaml` by default.
      command: The command and its flags, in place of `predict`.
      banner: A line for standard error before that command.
      **kwargs: `data`, files that `src` names, and Bazel's common attributes.
    """
    src = src or name + ".yaml"
    only_predicts = type(command) == "list" and command[:1] in [["predict"], ["compare"]]
    _scenario_launcher(
        name = name,
        src = src,
        banner = banner,
        command = command,
        wiretwin = Label("//cli:wiretwin_predict" if only_predicts else "//cli:wiretwin_alone"),
        **kwargs
    )
    _scenario_launcher(
        name = name + ".measure",
        src = src,
        command = ["measure"],
        wiretwin = Label("//cli:wiretwin"),
        **kwargs
    )
