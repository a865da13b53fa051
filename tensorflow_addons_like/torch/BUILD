load("//tensorflow_addons_like:build_defs.bzl", "pytest_test", "torch_custom_class_library")

py_library(
    name = "torch",
    srcs = [":sources"],
    data = [":_stack.so"],
    visibility = ["//visibility:public"],
    deps = [
        "//tensorflow_addons_like",
        "//third_party:torch",
    ],
)

# A wheel without this adapter still has these, so that importing it explains why.
filegroup(
    name = "sources",
    srcs = glob(
        ["*.py"],
        exclude = ["*_test.py"],
    ),
    visibility = ["//:__pkg__"],
)

torch_custom_class_library(
    name = "_stack.so",
    srcs = ["stack.cc"],
    visibility = ["//tensorflow_addons_like:hosts"],
)

pytest_test(
    name = "stack_test",
    deps = [":torch"],
)
