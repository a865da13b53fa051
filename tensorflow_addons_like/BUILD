exports_files([
    "__main__.py",
    "_loader.py",
    "build_defs.bzl",
])

# Who may depend on any part of the C++ core. The parts under core/util/ctc and
# beside it are left out: each names the others that may use it.
package_group(
    name = "core_users",
    packages = [
        "//benchmarks/...",
        "//tensorflow_addons_like/c",
        "//tensorflow_addons_like/core/kernels",
        "//tensorflow_addons_like/core/util/ctc",
        "//tensorflow_addons_like/core/util/ctc/hosting",
        "//tensorflow_addons_like/ctc/...",
        "//tensorflow_addons_like/onnx",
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
