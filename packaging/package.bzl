"""Runs a script that packs the program, whichever workers were built, and other files."""

def _package_file(ctx):
    inputs = depset(ctx.files.data, transitive = [ctx.attr.program[DefaultInfo].default_runfiles.files])
    arguments = ctx.actions.args()
    arguments.add(ctx.outputs.out)
    arguments.add_all(inputs)
    ctx.actions.run(
        executable = ctx.file.script,
        arguments = [arguments],
        inputs = inputs,
        tools = [ctx.file._layout],
        outputs = [ctx.outputs.out],
        mnemonic = "Package",
        use_default_shell_env = True,
    )

package_file = rule(
    implementation = _package_file,
    attrs = {
        "data": attr.label_list(allow_files = True),
        "out": attr.output(mandatory = True),
        "program": attr.label(mandatory = True),
        "script": attr.label(allow_single_file = True, mandatory = True),
        "_layout": attr.label(allow_single_file = True, default = ":layout.sh"),
    },
)
