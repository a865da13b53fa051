load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

py_library(
    name = "on_pool",
    srcs = ["on_pool.py"],
    deps = ["//tensorflow_addons_like/ctc"],
)

pytest_test(
    name = "workers_test",
    data = ["//examples/sample"],
    deps = [":on_pool"],
)
