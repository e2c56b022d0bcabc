"""What a workspace needs in order to build wiretwin: this one, or one that depends on it."""

load(":system_libraries.bzl", "system_libraries")

def _stand_in(ctx):
    folder = ctx.path(ctx.attr._root).dirname.get_child("tools", "offline", ctx.name)
    for entry in folder.readdir():
        ctx.symlink(entry, entry.basename)

_stand_in_repository = repository_rule(
    implementation = _stand_in,
    attrs = {"_root": attr.label(default = "//:WORKSPACE")},
    local = True,
)

# buildifier: disable=unnamed-macro
def wiretwin_workspace():
    """Declares `@system`, and stand-ins for what Bazel would download. Call it last in WORKSPACE."""
    system_libraries(name = "system")

    # Bazel asks for these four even though nothing here needs them. A workspace that has the real
    # ones keeps them.
    for name in ["bazel_skylib", "rules_cc", "rules_license", "rules_python"]:
        if not native.existing_rule(name):
            _stand_in_repository(name = name)
