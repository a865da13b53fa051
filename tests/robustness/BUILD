# Damaged files, the limits, and running out of memory, disk or time, through the NumPy interface.

load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

py_library(
    name = "child",
    testonly = True,
    srcs = ["child.py"],
)

[
    pytest_test(
        name = source.removesuffix(".py"),
        data = ["//tensorflow_addons_like/ctc/lm:kenlm_files"],
        deps = [
            ":child",
            "//tensorflow_addons_like/cli",
            "//tensorflow_addons_like/ctc",
            "//tests/support",
        ],
    )
    for source in glob(["*_test.py"])
]
