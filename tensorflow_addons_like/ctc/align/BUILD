load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

py_library(
    name = "align",
    srcs = glob(["_*.py"]),
    visibility = ["//tensorflow_addons_like/ctc:__pkg__"],
    deps = [
        "//tensorflow_addons_like/ctc:base",
        "//tensorflow_addons_like/ctc/spoken",
    ],
)

[
    pytest_test(
        name = name,
        deps = [
            "//tensorflow_addons_like/ctc",
            "//tests/support",
        ],
    )
    for name in [
        "alignment_test",
        "written_text_test",
    ]
]
