# One way to call the decoder in every host, for tests, benchmarks and the soak.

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
        "hosts.py",
        "soak.py",
        "toy.py",
    ],
    deps = ["//tensorflow_addons_like/ctc"],
)

[
    py_binary(
        name = name,
        srcs = [name + ".py"],
        deps = [":hosts"] +
               if_tensorflow(["//tensorflow_addons_like/tensorflow"]) +
               if_torch(["//tensorflow_addons_like/torch"]),
    )
    for name in [
        "freeze",
        "soak",
    ]
]
