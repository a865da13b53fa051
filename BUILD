exports_files([
    "bazelw",
    "pyproject.toml",
    ".bazelversion",
])

alias(
    name = "tfal",
    actual = "//tensorflow_addons_like/cli:tfal",
)
