load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")
load("//tools/rules:files.bzl", "file_tree")

# What `tensorflow_addons_like.load` needs.
py_library(
    name = "_toolkit",
    srcs = glob(
        ["*.py"],
        exclude = ["*_test.py"],
    ),
    data = [":rules"],
    visibility = [
        "//tensorflow_addons_like/cli/toolkit:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = ["//tensorflow_addons_like"],
)

# The build rules, which `tfal new` copies into each workspace.
file_tree(
    name = "rules",
    srcs = [
        "//:.bazelversion",
        "//:LICENSE",
        "//:MODULE.bazel",
        "//:bazelw",
        "//tensorflow_addons_like:_loader.py",
        "//tensorflow_addons_like:build_defs.bzl",
        "//third_party:toolkit_files",
        "//third_party/tensorflow:toolkit_files",
        "//third_party/torch:toolkit_files",
        "//tools/include:toolkit_files",
        "//tools/rules:toolkit_files",
        "//tools/testing:toolkit_files",
    ],
)

pytest_test(
    name = "steps_test",
    deps = [":_toolkit"],
)
