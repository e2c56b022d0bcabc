workspace(name = "wiretwin")

load("//tools:workspace.bzl", "wiretwin_workspace")

wiretwin_workspace()
