load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")
load("//tools/rules:files.bzl", "file_tree")

py_library(
    name = "cli",
    srcs = glob(
        ["*.py"],
        exclude = [
            "*_test.py",
            "conftest.py",
        ],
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

py_library(
    name = "fixtures",
    testonly = True,
    srcs = ["conftest.py"],
    data = ["//examples/sample"],
    deps = [":cli"],
)

[
    pytest_test(
        name = name,
        deps = [":fixtures"],
    )
    for name in [
        "emissions_test",
        "lm_test",
        "output_test",
        "text_files_test",
        "tune_test",
    ]
]
