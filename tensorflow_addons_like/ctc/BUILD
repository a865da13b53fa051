# The NumPy interface and its native binding.

load("//tensorflow_addons_like:build_defs.bzl", "nanobind_extension", "pytest_test")

nanobind_extension(
    name = "_native",
    srcs = [
        "alignment_binding.cc",
        "binding.h",
        "decoder_binding.cc",
        "decoder_binding.h",
        "errors_binding.cc",
        "files_binding.cc",
        "gil.cc",
        "gil.h",
        "language_model_binding.cc",
        "module.cc",
        "parallel.cc",
        "parallel.h",
        "results_binding.cc",
    ],
    deps = [
        "//tensorflow_addons_like/core/util/base:atomic_file",
        "//tensorflow_addons_like/core/util/base:bytes",
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/base:limits",
        "//tensorflow_addons_like/core/util/ctc:alignment",
        "//tensorflow_addons_like/core/util/ctc:decoder",
        "//tensorflow_addons_like/core/util/ctc:emissions",
        "//tensorflow_addons_like/core/util/ctc:labels",
        "//tensorflow_addons_like/core/util/ctc:stream",
        "//tensorflow_addons_like/core/util/ctc:transcript",
        "//tensorflow_addons_like/core/util/ctc:work_queue",
        "//tensorflow_addons_like/core/util/ctc/simd:kernels",
        "//tensorflow_addons_like/core/util/lm:arpa_parser",
        "//tensorflow_addons_like/core/util/lm:arpa_writer",
        "//tensorflow_addons_like/core/util/lm:kneser_ney",
        "//tensorflow_addons_like/core/util/lm:ngram_model",
    ],
)

py_library(
    name = "ctc",
    srcs = glob(
        ["*.py"],
        exclude = ["*_test.py"],
    ),
    data = ["_native.pyi"],
    visibility = ["//visibility:public"],
    deps = [
        ":_native",
        "//tensorflow_addons_like",
    ],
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
    name = "alignment_test",
    deps = [":ctc"],
)
