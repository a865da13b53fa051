py_library(
    name = "cli",
    srcs = glob(
        ["*.py"],
        exclude = ["*_test.py"],
    ) + ["//tensorflow_addons_like:__main__.py"],
    visibility = [
        "//:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = ["//tensorflow_addons_like"],
)

py_binary(
    name = "tfal",
    srcs = ["__main__.py"],
    main = "__main__.py",
    visibility = ["//visibility:public"],
    deps = [":cli"],
)
