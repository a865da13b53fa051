load("@tfal//tensorflow_addons_like:build_defs.bzl", "pytest_test", "tf_custom_op_library")

package(default_visibility = ["//visibility:public"])

# Also defines _%{name}_lib, for programs that link the op in.
tf_custom_op_library(
    name = "_%{name}.so",
    srcs = ["%{name}.cc"],
    portable = True,
)

py_library(
    name = "%{name}",
    srcs = [
        "__init__.py",
        "_loader.py",
    ],
    data = [":_%{name}.so"],
    deps = ["@tfal//third_party:tensorflow"],
)

pytest_test(
    name = "%{name}_test",
    deps = [":%{name}"],
)
