load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

pytest_test(
    name = "process_test",
    data = [
        "//examples/sample",
        "//examples/sample:README.md",
        "//tensorflow_addons_like/cli:tfal",
    ],
)
