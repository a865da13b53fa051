load("//tensorflow_addons_like:build_defs.bzl", "pytest_test", "torch_custom_class_library")

py_library(
    name = "torch",
    srcs = [":sources"],
    data = [
        ":_ctc_classes.so",
        ":_stack.so",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//tensorflow_addons_like",
        "//tensorflow_addons_like/ctc",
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
    name = "_ctc_classes.so",
    srcs = [
        "ctc_classes.cc",
        "ctc_errors.h",
        "ctc_inputs.h",
        "ctc_outputs.h",
        "ctc_stream.h",
        "ctc_top_k.h",
    ],
    # Without OpenMP, at::parallel_for compiles to a loop on one thread.
    copts = ["-fopenmp"],
    linkopts = ["-fopenmp"],
    visibility = ["//tensorflow_addons_like:hosts"],
    deps = [
        "//tensorflow_addons_like/core/util/base:bytes",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:work_queue",
        "//tensorflow_addons_like/core/util/ctc/hosting:batch_call",
        "//tensorflow_addons_like/core/util/ctc/hosting:hosted_decoder",
        "//tensorflow_addons_like/core/util/ctc:stream",
        "//tensorflow_addons_like/core/util/ctc/text:transcript",
    ],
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

pytest_test(
    name = "decoder_test",
    deps = [
        ":torch",
        "//tools/hosts",
    ],
)
