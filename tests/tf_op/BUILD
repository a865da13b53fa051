# tfal/tf_op.h, as an op's author uses it.

load("//tensorflow_addons_like:build_defs.bzl", "pytest_test", "tf_custom_op_library")

tf_custom_op_library(
    name = "_sample_ops.so",
    testonly = True,
    srcs = ["sample_ops.cc"],
    copts = ["-Wextra"],
    portable = True,
    visibility = ["//tests/doctor:__pkg__"],
)

pytest_test(
    name = "tf_op_test",
    data = [":_sample_ops.so"],
    deps = ["//third_party:tensorflow"],
)
