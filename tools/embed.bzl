"""Builds text files into a binary."""

def embedded_files(name, function, header, srcs, **kwargs):
    """A library that defines `std::vector<TextFile> function()`, each file named by its path.

    Args:
      name: The library's name.
      function: The function's qualified name.
      header: The header that declares it.
      srcs: The files.
      **kwargs: Passed to cc_library.
    """
    native.genrule(
        name = name + "_source",
        srcs = srcs,
        outs = [name + ".cc"],
        cmd = """{{
            echo '#include "{package}/{header}"'
            echo 'std::vector<wiretwin::TextFile> {function}() {{ return {{'
            for file in $(SRCS); do
                printf '{{"%s", R"embedded(' "$${{file##*{package}/}}"
                cat "$$file"
                echo ')embedded"}},'
            done
            echo '}}; }}'
        }} >$@""".format(package = native.package_name(), header = header, function = function),
    )
    native.cc_library(name = name, srcs = [name + ".cc"], hdrs = [header], **kwargs)
