load("//tensorflow_addons_like:build_defs.bzl", "pytest_test", "torch_custom_class_library", "torch_custom_op_library")
load("//tools/rules:torch.bzl", "STABLE_TORCH_COPTS")

py_library(
    name = "torch",
    data = [
        ":_ctc_classes.so",
        ":_stack.so",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":portable",
        "//third_party:torch",
    ],
)

# Without the TorchScript classes, and so for every release from 2.10.
py_library(
    name = "portable",
    srcs = [":sources"],
    data = [":_torch_ctc_ops.so"],
    visibility = ["//visibility:public"],
    deps = [
        "//tensorflow_addons_like",
        "//tensorflow_addons_like/ctc",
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

# What the op and the class share. It calls only the stable ABI.
cc_library(
    name = "calls",
    srcs = [
        "ctc_calls.cc",
        "ctc_inputs.cc",
        "ctc_padded.cc",
        "ctc_top_k.cc",
        "ctc_top_k.h",
        "tensors.cc",
    ],
    hdrs = [
        "ctc_calls.h",
        "ctc_errors.h",
        "ctc_inputs.h",
        "ctc_padded.h",
        "tensors.h",
    ],
    copts = STABLE_TORCH_COPTS,
    deps = [
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:work_queue",
        "//tensorflow_addons_like/core/util/ctc:decoder",
        "//tensorflow_addons_like/core/util/ctc:stream",
        "//tensorflow_addons_like/core/util/ctc/frames:emissions",
        "//tensorflow_addons_like/core/util/ctc/frames:frame_scanner",
        "//tensorflow_addons_like/core/util/ctc/hosting:batch_call",
        "//tensorflow_addons_like/core/util/ctc/hosting:hosted_decoder",
        "//tensorflow_addons_like/core/util/ctc/text:transcript",
        "//third_party/torch:headers",
    ],
)

torch_custom_op_library(
    name = "_torch_ctc_ops.so",
    srcs = [
        "ctc_op.cc",
        "open_decoders.cc",
        "open_decoders.h",
        "pickled.cc",
        "pickled.h",
        "private_ops.cc",
    ],
    visibility = ["//tensorflow_addons_like:hosts"],
    deps = [
        ":calls",
        "//tensorflow_addons_like/core/util/base:bytes",
        "//tensorflow_addons_like/core/util/base:container",
    ],
)

torch_custom_class_library(
    name = "_ctc_classes.so",
    srcs = [
        "class_stream.h",
        "class_values.h",
        "ctc_classes.cc",
    ],
    copts = ["-fvisibility=hidden"],
    visibility = ["//tensorflow_addons_like:hosts"],
    deps = [
        ":calls",
        "//tensorflow_addons_like/core/util/base:bytes",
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

pytest_test(
    name = "portable_test",
    srcs = [
        "graph_test.py",
        "without_classes_test.py",
    ],
    data = ["//tests/hosts:frozen_torch"],
    deps = [
        ":portable",
        "//third_party:torch",
        "//tools/hosts",
    ],
)
