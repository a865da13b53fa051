load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

pytest_test(
    name = "manual_test",
    timeout = "long",
    data = [
        "//:manual",
        "//examples/sample",
    ],
    env = {"OMP_NUM_THREADS": "1"},
    deps = [
        "//tensorflow_addons_like/cli",
        "//tensorflow_addons_like/compat",
        "//tensorflow_addons_like/onnx",
        "//tensorflow_addons_like/tensorflow",
        "//tensorflow_addons_like/torch",
        "//tests/support",
        "//third_party:huggingface",
    ],
)
