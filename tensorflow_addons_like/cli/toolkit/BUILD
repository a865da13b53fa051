load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

py_library(
    name = "toolkit",
    srcs = glob(
        ["*.py"],
        exclude = ["*_test.py"],
    ),
    data = glob(["templates/**"]),
    visibility = ["//tensorflow_addons_like/cli:__pkg__"],
    deps = [
        "//tensorflow_addons_like",
        "//tensorflow_addons_like/_toolkit",
        "//tensorflow_addons_like/ctc",
    ],
)

pytest_test(
    name = "new_test",
    deps = ["//tensorflow_addons_like/cli"],
)
