load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")
load("//tools/rules:files.bzl", "file_tree")

py_library(
    name = "cli",
    srcs = glob(
        ["*.py"],
        exclude = ["*_test.py"],
    ) + ["//tensorflow_addons_like:__main__.py"],
    data = [":toolkit"] + glob(["templates/**"]),
    visibility = [
        "//:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//tensorflow_addons_like",
        "//tensorflow_addons_like/ctc",
    ],
)

py_binary(
    name = "tfal",
    srcs = ["__main__.py"],
    main = "__main__.py",
    visibility = ["//visibility:public"],
    deps = [":cli"],
)

# The build rules, which `tfal new` copies into each workspace.
file_tree(
    name = "toolkit",
    srcs = [
        "//:.bazelversion",
        "//:LICENSE",
        "//:bazelw",
        "//tensorflow_addons_like:build_defs.bzl",
        "//third_party:toolkit_files",
        "//tools/rules:toolkit_files",
        "//tools/testing:toolkit_files",
    ],
)

pytest_test(
    name = "new_test",
    deps = [":cli"],
)
