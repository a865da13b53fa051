# The NumPy interface.

load("//tensorflow_addons_like:build_defs.bzl", "nanobind_extension", "pytest_test")

nanobind_extension(
    name = "_native",
    deps = ["//tensorflow_addons_like/ctc/binding"],
)

py_library(
    name = "ctc",
    srcs = glob(
        [
            "*.py",
            "io/*.py",
        ],
        exclude = ["**/*_test.py"],
    ),
    data = ["_native.pyi"],
    visibility = ["//visibility:public"],
    deps = [
        ":_native",
        "//tensorflow_addons_like",
    ],
)

filegroup(
    name = "kenlm_files",
    srcs = glob(["testdata/kenlm/*"]),
    visibility = ["//visibility:public"],
)

pytest_test(
    name = "kenlm_test",
    data = [":kenlm_files"],
    deps = [":ctc"],
)

pytest_test(
    name = "mixture_test",
    data = [
        "testdata/mixture_v2.lm",
        "testdata/mixture_v2.pickle",
        "testdata/tea.arpa",
        ":kenlm_files",
    ],
    deps = [":ctc"],
)

pytest_test(
    name = "language_model_test",
    deps = [":ctc"],
)

pytest_test(
    name = "language_model_files_test",
    data = glob([
        "testdata/sums*",
        "testdata/tea*",
    ]),
    deps = [":ctc"],
)

pytest_test(
    name = "io_test",
    srcs = [
        "io/pretrained_test.py",
        "io/readers_test.py",
    ],
    deps = [
        ":ctc",
        "//tests/support",
    ],
)

pytest_test(
    name = "model_files_test",
    srcs = ["io/model_files_test.py"],
    deps = [
        ":ctc",
        "//third_party:huggingface",
        "//third_party:onnx",
    ],
)

pytest_test(
    name = "error_rates_test",
    deps = [":ctc"],
)

pytest_test(
    name = "tuning_test",
    deps = [":ctc"],
)

pytest_test(
    name = "text_test",
    deps = [":ctc"],
)

pytest_test(
    name = "alignment_test",
    deps = [":ctc"],
)
