load("@tfal//tensorflow_addons_like:build_defs.bzl", "pytest_test", "torch_custom_class_library")

package(default_visibility = ["//visibility:public"])

# Also defines _%{name}_lib, for programs that link the class in.
torch_custom_class_library(
    name = "_%{name}.so",
    srcs = ["%{name}.cc"],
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
