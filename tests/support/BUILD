# What tests share: oracles, a toy decoder, and one way to call it in every host.

# Depend on the frameworks' packages beside this, as needed.
py_library(
    name = "support",
    srcs = glob(["*.py"]),
    data = glob(["speech/*"]),
    visibility = [
        "//benchmarks:__pkg__",
        "//examples:__subpackages__",
        "//tensorflow_addons_like:__subpackages__",
        "//tests:__subpackages__",
        "//tools/hosts:__pkg__",
    ],
    deps = ["//tensorflow_addons_like/ctc"],
)
