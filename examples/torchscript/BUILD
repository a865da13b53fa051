# Modules that use the Stack class and the decoder: saved from Python, run from C++.

load("//tensorflow_addons_like:build_defs.bzl", "pytest_test", "torch_cc_binary")

py_binary(
    name = "save_module",
    srcs = ["save_module.py"],
    deps = ["//tensorflow_addons_like/torch"],
)

torch_cc_binary(
    name = "run_module",
    srcs = [
        "program.h",
        "run_module.cc",
    ],
    deps = ["//tensorflow_addons_like/torch:_stack_lib"],
)

pytest_test(
    name = "run_module_test",
    data = [
        ":run_module",
        ":save_module",
    ],
)

py_binary(
    name = "save_decoder",
    srcs = ["save_decoder.py"],
    data = ["//examples/sample"],
    deps = ["//tensorflow_addons_like/torch"],
)

torch_cc_binary(
    name = "transcribe",
    srcs = [
        "program.h",
        "transcribe.cc",
    ],
    deps = ["//tensorflow_addons_like/torch:_ctc_classes_lib"],
)

pytest_test(
    name = "transcribe_test",
    data = [
        ":save_decoder",
        ":transcribe",
    ],
)
