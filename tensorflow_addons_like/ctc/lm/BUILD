load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

py_library(
    name = "lm",
    srcs = glob(["_*.py"]),
    visibility = [
        "//tensorflow_addons_like/ctc:__pkg__",
        "//tensorflow_addons_like/ctc/io:__pkg__",
        "//tensorflow_addons_like/ctc/tuning:__pkg__",
    ],
    deps = ["//tensorflow_addons_like/ctc:base"],
)

filegroup(
    name = "kenlm_files",
    srcs = glob(["testdata/kenlm/*"]),
    visibility = ["//visibility:public"],
)

pytest_test(
    name = "building_test",
    deps = ["//tensorflow_addons_like/ctc"],
)

pytest_test(
    name = "kenlm_test",
    data = [":kenlm_files"],
    deps = ["//tensorflow_addons_like/ctc"],
)

pytest_test(
    name = "mixture_test",
    data = [
        "testdata/mixture_v2.lm",
        "testdata/mixture_v2.pickle",
        "testdata/tea.arpa",
        ":kenlm_files",
    ],
    deps = ["//tensorflow_addons_like/ctc"],
)

pytest_test(
    name = "language_model_test",
    deps = ["//tensorflow_addons_like/ctc"],
)

pytest_test(
    name = "language_model_files_test",
    data = glob([
        "testdata/sums*",
        "testdata/tea*",
    ]),
    deps = ["//tensorflow_addons_like/ctc"],
)
