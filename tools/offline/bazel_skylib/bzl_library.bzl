"""Lets Bazel's own packages load; declares nothing."""

def bzl_library(**_kwargs):
    pass
