"""The headers that other workspaces include: `model/NAME.h`, each generated from this list.

They are promised for good, so none may leave the list, and one joins it only on purpose. The files
in the folders below are private, and are free to move.
"""

# NAME: the folder that holds NAME.h, and the other public headers that a program gets with it.
_HEADERS = {
    "backend": ("run", "plan row setup"),
    "catalog": ("scenario", "files setup"),
    "ceilings": ("network", "setup units"),
    "cell": ("scenario", "domain units"),
    "collective": ("workload", "row schedule setup"),
    "description": ("machine", "error field yaml_tree"),
    "domain": ("base", ""),
    "error": ("base", ""),
    "field": ("base", "domain units"),
    "files": ("base", "units"),
    "histogram": ("base", "units"),
    "influence": ("uncertainty", "row setup"),
    "interval": ("uncertainty", "row setup"),
    "pcie": ("network", "setup units wire"),
    "plan": ("run", "catalog row row_reader scenario"),
    "platform": ("machine", "cell description units"),
    "record": ("rows", "domain error files row"),
    "row": ("rows", "cell field histogram timeline"),
    "row_log": ("run", "files plan row_writer"),
    "row_reader": ("rows", "error files row"),
    "row_writer": ("rows", "row variable"),
    "scenario": ("scenario", "error files variable"),
    "schedule": ("workload", "cell units"),
    "settings": ("scenario", "cell field"),
    "setup": ("scenario", "cell platform settings software"),
    "software": ("machine", "cell description units"),
    "text": ("base", ""),
    "timeline": ("rows", "units"),
    "topology": ("network", "cell files units"),
    "trace_file": ("rows", "plan"),
    "units": ("base", ""),
    "variable": ("scenario", "settings setup"),
    "version": ("base", ""),
    "wire": ("network", "cell units"),
    "workload": ("workload", "cell units"),
    "yaml_tree": ("base", "error files"),
}

# What a header once gave, and the code here no longer needs.
_KEPT = {
    "domain": ["namespace wiretwin { inline double tidy(double figure) { return rounded_figure(figure); } }"],
    "files": ["#include <filesystem>"],
}

def _write(ctx):
    ctx.actions.write(ctx.outputs.out, "".join([line + "\n" for line in ctx.attr.lines]))

_text_file = rule(implementation = _write, attrs = {"lines": attr.string_list(), "out": attr.output()})

PUBLIC_HEADERS = [header + ".h" for header in _HEADERS]

# buildifier: disable=unnamed-macro
def generate_public_headers():
    """Declares each of `PUBLIC_HEADERS`."""
    for header, (folder, others) in _HEADERS.items():
        paths = [folder + "/" + header] + [other for other in others.split(" ") if other]
        _text_file(
            name = header + "_header",
            out = header + ".h",
            lines = ["#pragma once"] + ['#include "model/%s.h"' % path for path in paths] + _KEPT.get(header, []),
            visibility = ["//visibility:public"],
        )
