load("@tfal//tensorflow_addons_like:build_defs.bzl", "pytest_test", "torch_custom_op_library")

package(default_visibility = ["//visibility:public"])

# Also defines _%{name}_lib, for programs that link the op in.
torch_custom_op_library(
    name = "_%{name}.so",
    srcs = ["%{name}.cc"],
    # Compiled only under --config=cuda.
    gpu_srcs = ["%{name}_gpu.cu"],
)

py_library(
    name = "%{name}",
    srcs = [
        "__init__.py",
        "_loader.py",
    ],
    data = [":_%{name}.so"],
    deps = ["@tfal//third_party:torch"],
)

pytest_test(
    name = "%{name}_test",
    deps = [":%{name}"],
)
