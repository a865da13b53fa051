load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

py_library(
    name = "tensorflow",
    srcs = [":sources"],
    data = [
        "//tensorflow_addons_like/core/kernels:_ctc_ops.so",
        "//tensorflow_addons_like/core/kernels:_my_add_ops.so",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//tensorflow_addons_like",
        "//tensorflow_addons_like/ctc",
        "//third_party:tensorflow",
    ],
)

# For every release from 2.16 on, so it brings no TensorFlow. It lacks MyAdd.
py_library(
    name = "portable",
    srcs = [":sources"],
    data = ["//tensorflow_addons_like/core/kernels:portable/_ctc_ops.so"],
    visibility = ["//visibility:public"],
    deps = [
        "//tensorflow_addons_like",
        "//tensorflow_addons_like/ctc",
    ],
)

# A wheel without this adapter still has these, so that importing it explains why.
filegroup(
    name = "sources",
    srcs = glob(
        ["*.py"],
        exclude = ["*_test.py"],
    ),
    visibility = ["//:__pkg__"],
)

# The builds share all but core/kernels/runtime_*.cc. So runtime_test runs on both,
# and the other suites are divided between them.
py_library(
    name = "portable_for_tests",
    testonly = True,
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":portable",
        "//third_party:tensorflow",
    ],
)

[
    pytest_test(
        name = build + "_runtime_test",
        srcs = ["runtime_test.py"],
        deps = [
            library,
            "//tools/hosts",
        ],
    )
    for build, library in [
        ("release", ":tensorflow"),
        ("portable", ":portable_for_tests"),
    ]
]

pytest_test(
    name = "my_add_test",
    deps = [":tensorflow"],
)

pytest_test(
    name = "beam_search_test",
    data = ["//tests/oracles:_reference_beam_search.so"],
    deps = [
        ":portable_for_tests",
        "//tests/support",
    ],
)

pytest_test(
    name = "keras_decode_test",
    deps = [":tensorflow"],
)

pytest_test(
    name = "decoder_test",
    deps = [
        ":portable_for_tests",
        "//tools/hosts",
    ],
)

pytest_test(
    name = "feed_test",
    deps = [
        ":tensorflow",
        "//tools/hosts",
    ],
)

pytest_test(
    name = "options_test",
    deps = [
        ":tensorflow",
        "//tests/support",
    ],
)

pytest_test(
    name = "layer_test",
    deps = [
        ":tensorflow",
        "//tools/hosts",
    ],
)
