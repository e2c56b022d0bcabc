exports_files(["reference.md"])
