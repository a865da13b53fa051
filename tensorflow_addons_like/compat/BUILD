load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

py_library(
    name = "compat",
    srcs = glob(
        ["**/*.py"],
        exclude = ["*_test.py"],
    ),
    visibility = ["//visibility:public"],
    deps = ["//tensorflow_addons_like/ctc"],
)

pytest_test(
    name = "pyctcdecode_test",
    data = glob(["testdata/**"]) + ["//tensorflow_addons_like/ctc/lm:kenlm_files"],
    deps = [":compat"],
)

pytest_test(
    name = "transformers_test",
    env = {"OMP_NUM_THREADS": "1"},
    deps = [
        ":compat",
        "//tensorflow_addons_like/huggingface",
        "//tests/support",
        "//third_party:huggingface",
        "//third_party:torch",
    ],
)
