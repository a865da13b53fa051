# Programs that soak the hosts, and that freeze their saved models.

load("//tensorflow_addons_like:build_defs.bzl", "if_tensorflow", "if_torch")

package(default_visibility = [
    "//benchmarks:__pkg__",
    "//examples:__subpackages__",
    "//tensorflow_addons_like:__subpackages__",
    "//tests:__subpackages__",
])

# Depend on the frameworks' packages beside this, as needed.
py_library(
    name = "hosts",
    srcs = [
        "decoders.py",
        "soak.py",
        "soak_calls.py",
    ],
    data = ["//tensorflow_addons_like/ctc/lm:kenlm_files"],
    deps = ["//tests/support"],
)

[
    py_binary(
        name = name,
        srcs = [name + ".py"],
        deps = [
                   ":hosts",
                   "//tensorflow_addons_like/c",
                   "//tensorflow_addons_like/onnx",
               ] +
               if_tensorflow(["//tensorflow_addons_like/tensorflow"]) +
               if_torch(["//tensorflow_addons_like/torch"]),
    )
    for name in [
        "freeze",
        "soak",
    ]
]

py_binary(
    name = "freeze_files",
    srcs = ["freeze_files.py"],
    deps = [
        ":hosts",
        "//tensorflow_addons_like/compat",
    ],
)
