exports_files([
    "__main__.py",
    "_loader.py",
    "build_defs.bzl",
])

# Who may depend on the C++ core.
package_group(
    name = "core_users",
    packages = [
        "//benchmarks/...",
        "//tensorflow_addons_like/core/...",
        "//tensorflow_addons_like/ctc/...",
        "//tensorflow_addons_like/torch/...",
        "//tests/...",
        "//tools/...",
    ],
)

genrule(
    name = "version",
    srcs = ["//:pyproject.toml"],
    outs = ["_version.py"],
    cmd = "sed -n 's/^version = /VERSION = /p' $< > $@",
)

py_library(
    name = "tensorflow_addons_like",
    srcs = [
        "__init__.py",
        "_adapters.py",
        "_loader.py",
        "_version.py",
    ],
    data = ["py.typed"],
    visibility = ["//visibility:public"],
)
