# The decoder through its NumPy interface, against oracles written in Python.

load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

py_library(
    name = "oracle",
    testonly = True,
    srcs = ["oracle.py"],
    deps = ["//tensorflow_addons_like/ctc"],
)

[
    pytest_test(
        name = source.removesuffix(".py"),
        data = glob(["testdata/*"]),
        deps = [":oracle"],
    )
    for source in glob(["*_test.py"])
]
