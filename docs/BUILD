exports_files([
    "accuracy.md",
    "reference.md",
])
