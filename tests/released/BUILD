# Holds what a release's manual shows. The listings are that release's own output of
# `:manual`, and are never edited to make a test pass.

load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

py_library(
    name = "surface",
    testonly = True,
    srcs = [
        "manual.py",
        "surface.py",
    ],
)

PARTS = {
    "c": [
        "//tensorflow_addons_like",
        "//tensorflow_addons_like/c",
    ],
    "numpy": [
        "//tensorflow_addons_like/cli",
        "//tensorflow_addons_like/compat",
    ],
    "onnx": ["//tensorflow_addons_like/onnx"],
    "tensorflow": ["//tensorflow_addons_like/tensorflow"],
    "torch": ["//tensorflow_addons_like/torch"],
}

RULES = [
    "//tensorflow_addons_like:build_defs.bzl",
    "//third_party:toolkit_files",
    "//tools/rules:toolkit_files",
]

py_binary(
    name = "manual",
    testonly = True,
    srcs = ["manual.py"],
    data = RULES + ["//:manual"],
    deps = [":surface"] + [x for deps in PARTS.values() for x in deps],
)

[
    pytest_test(
        name = part + "_test",
        srcs = ["surface_test.py"],
        data = RULES + [part + ".txt"],
        env = {"PART": part},
        deps = [":surface"] + deps,
    )
    for part, deps in PARTS.items()
]

# The documented labels: `//...` fails if one is gone, or is no longer visible.
[
    alias(
        name = "label" + label.replace("/", "_").replace(":", "_"),
        testonly = True,
        actual = label,
    )
    for label in [
        "//:build_wheel",
        "//:portable_wheels",
        "//:tfal",
        "//:tfal_audio",
        "//tensorflow_addons_like/c:tfal",
        "//tensorflow_addons_like/c:write_archive",
        "//tensorflow_addons_like/core/kernels:_ctc_ops_lib",
        "//tensorflow_addons_like/core/kernels:_my_add_ops.so",
        "//tensorflow_addons_like/torch:_ctc_classes_lib",
        "//tensorflow_addons_like/torch:_stack_lib",
        "//third_party:tensorflow",
        "//third_party:tensorflow_cc",
        "//third_party:torch",
        "//third_party:torch_cc",
    ]
]
