# A module that uses torch.classes.tfal.Stack: saved from Python, run from C++.

load("//tensorflow_addons_like:build_defs.bzl", "pytest_test", "torch_cc_binary")

py_binary(
    name = "save_module",
    srcs = ["save_module.py"],
    deps = ["//tensorflow_addons_like/torch"],
)

torch_cc_binary(
    name = "run_module",
    srcs = ["run_module.cc"],
    deps = ["//tensorflow_addons_like/torch:_stack_lib"],
)

pytest_test(
    name = "run_module_test",
    data = [
        ":run_module",
        ":save_module",
    ],
)
