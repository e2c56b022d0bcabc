"""Lets Bazel's own packages load; declares nothing."""

def license(**_kwargs):
    pass
