load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")
load("//tools/rules:files.bzl", "file_tree")

py_library(
    name = "toolkit",
    srcs = glob(
        ["*.py"],
        exclude = ["*_test.py"],
    ),
    data = [":rules"] + glob(["templates/**"]),
    visibility = ["//tensorflow_addons_like/cli:__pkg__"],
    deps = [
        "//tensorflow_addons_like",
        "//tensorflow_addons_like/ctc",
    ],
)

# The build rules, which `tfal new` copies into each workspace.
file_tree(
    name = "rules",
    srcs = [
        "//:.bazelversion",
        "//:LICENSE",
        "//:MODULE.bazel",
        "//:bazelw",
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
    name = "new_test",
    deps = ["//tensorflow_addons_like/cli"],
)
