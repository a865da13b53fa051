exports_files([
    "__main__.py",
    "_loader.py",
    "build_defs.bzl",
])

# Who may depend on the C++ core. Its lower layers, base and lm, are left out so
# that they cannot depend on a higher one.
package_group(
    name = "core_users",
    packages = [
        "-//tensorflow_addons_like/core/util/base/...",
        "-//tensorflow_addons_like/core/util/lm/...",
        "//benchmarks/...",
        "//tensorflow_addons_like/core/...",
        "//tensorflow_addons_like/ctc/...",
        "//tensorflow_addons_like/torch/...",
        "//tests/...",
        "//tools/...",
    ],
)

# Who may link an adapter's libraries: any program, but no other adapter.
package_group(
    name = "hosts",
    packages = [
        "-//tensorflow_addons_like/...",
        "public",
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
