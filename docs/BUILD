exports_files([
    "accuracy.md",
    "measuring.md",
    "reference.md",
])
