load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

py_binary(
    name = "train",
    srcs = [
        "lines.py",
        "train.py",
    ],
    deps = [
        "//tensorflow_addons_like/tensorflow",
        "//third_party:test_packages",  # Pillow.
    ],
)

pytest_test(
    name = "train_test",
    data = [":train"],
    deps = ["//tensorflow_addons_like/ctc"],
)
