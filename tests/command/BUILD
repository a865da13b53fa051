load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

pytest_test(
    name = "process_test",
    data = [
        "//examples/sample",
        "//examples/sample:README.md",
        "//tensorflow_addons_like/cli:tfal",
    ],
)

pytest_test(
    name = "exit_test",
    env = {"OMP_NUM_THREADS": "1"},
    deps = [
        "//tensorflow_addons_like/cli",
        "//tests/support",
        "//third_party:huggingface",
        "//third_party:torch",
    ],
)
