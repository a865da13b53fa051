# Holds what is released. The listings are a release's own output of
# `python surface.py PART`, and are never edited to make a test pass.

load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

py_library(
    name = "surface",
    testonly = True,
    srcs = ["surface.py"],
)

[
    pytest_test(
        name = part + "_test",
        srcs = ["surface_test.py"],
        data = [
            part + ".txt",
            "//tensorflow_addons_like:build_defs.bzl",
            "//third_party:toolkit_files",
        ],
        env = {"PART": part},
        deps = [
            ":surface",
            "//tensorflow_addons_like/" + package,
        ],
    )
    for part, package in [
        ("numpy", "cli"),
        ("tensorflow", "tensorflow"),
        ("torch", "torch"),
    ]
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
        "//:tfal",
        "//tensorflow_addons_like/core/kernels:_ctc_ops_lib",
        "//tensorflow_addons_like/core/kernels:_my_add_ops.so",
        "//tensorflow_addons_like/ctc:ctc",
        "//tensorflow_addons_like/torch:_ctc_classes_lib",
        "//tensorflow_addons_like/torch:_stack_lib",
        "//third_party:tensorflow",
        "//third_party:tensorflow_cc",
        "//third_party:torch",
        "//third_party:torch_cc",
        "//tools/testing:test",
    ]
]
