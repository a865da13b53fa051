load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

pytest_test(
    name = "wheel_test",
    data = [
        "//:build_wheel",
        "//:build_wheel_manifest",
        "//examples/sample",
    ],
)
