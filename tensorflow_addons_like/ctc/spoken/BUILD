load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

py_library(
    name = "spoken",
    srcs = glob(["_*.py"]),
    visibility = ["//tensorflow_addons_like/ctc:__subpackages__"],
    deps = ["//tensorflow_addons_like/ctc:base"],
)

pytest_test(
    name = "forms_test",
    deps = ["//tensorflow_addons_like/ctc"],
)
