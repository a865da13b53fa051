# The decoder through its NumPy interface, against oracles written in Python.

load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

[
    pytest_test(
        name = source.removesuffix(".py"),
        data = glob(["testdata/**"]),
        deps = [
            "//tensorflow_addons_like/compat",
            "//tests/support",
        ],
    )
    for source in glob(["*_test.py"])
]
