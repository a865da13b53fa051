load("//tensorflow_addons_like:build_defs.bzl", "if_tensorflow", "if_torch", "wheel_builder")

exports_files([
    ".bazelversion",
    ".ci/count.py",
    "LICENSE",
    "MODULE.bazel",
    "NOTICE",
    "bazelw",
    "pyproject.toml",
])

filegroup(
    name = "manual",
    srcs = glob([
        "*.md",
        "docs/*.md",
    ]),
    visibility = [
        "//examples/c:__pkg__",
        "//tests:__subpackages__",
    ],
)

alias(
    name = "tfal",
    actual = "//tensorflow_addons_like/cli:tfal",
    visibility = ["//tests:__subpackages__"],
)

alias(
    name = "tfal_audio",
    actual = "//tensorflow_addons_like/cli:tfal_audio",
    visibility = ["//tests:__subpackages__"],
)

alias(
    name = "portable_wheels",
    actual = "//tools/release:portable_wheels",
    visibility = ["//tests:__subpackages__"],
)

WHEEL_DATA = [
    "LICENSE",
    "NOTICE",
] + glob(["README.md"])

IN_EVERY_WHEEL = [
    "//tensorflow_addons_like/c:files",
    "//tensorflow_addons_like/cli",
    "//tensorflow_addons_like/compat",
    "//tensorflow_addons_like/ctc",
    "//tensorflow_addons_like/onnx:without_packages",
]

# What portable_wheels runs, for each processor and Python.
wheel_builder(
    name = "build_portable_wheel",
    data = WHEEL_DATA,
    portable = True,
    visibility = ["//tests:__subpackages__"],
    deps = IN_EVERY_WHEEL + [
        "//tensorflow_addons_like/tensorflow:portable",
        "//tensorflow_addons_like/torch:portable",
    ],
)

wheel_builder(
    name = "build_wheel",
    data = WHEEL_DATA,
    visibility = ["//tests:__subpackages__"],
    deps = IN_EVERY_WHEEL + if_tensorflow(
        ["//tensorflow_addons_like/tensorflow"],
        otherwise = ["//tensorflow_addons_like/tensorflow:sources"],
    ) + if_torch(
        ["//tensorflow_addons_like/torch"],
        otherwise = ["//tensorflow_addons_like/torch:sources"],
    ),
)
