# The ONNX Runtime host. Its library uses only the C interface, and links to nothing.

load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

py_library(
    name = "onnx",
    visibility = ["//visibility:public"],
    deps = [
        ":without_packages",
        "//third_party:onnx",
    ],
)

# For a wheel, which is written without installing onnx or onnxruntime.
py_library(
    name = "without_packages",
    srcs = glob(
        ["*.py"],
        exclude = ["*_test.py"],
    ),
    data = [":_ctc_onnx.so"],
    visibility = ["//:__pkg__"],
    deps = ["//tensorflow_addons_like/ctc"],
)

cc_binary(
    name = "_ctc_onnx.so",
    srcs = [
        "ctc_op.cc",
        "tensors.cc",
        "tensors.h",
    ],
    linkopts = [
        "-Wl,--version-script=$(location exports.lds)",
        # ONNX Runtime would unload it with each session, and leak its statics.
        "-Wl,-z,nodelete",
    ],
    linkshared = True,
    local_defines = ["ORT_API_MANUAL_INIT"],
    visibility = ["//tensorflow_addons_like:hosts"],
    deps = [
        "exports.lds",
        "//tensorflow_addons_like/core/util/base:bytes",
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:work_queue",
        "//tensorflow_addons_like/core/util/ctc/hosting:batch_call",
        "//tensorflow_addons_like/core/util/ctc:decoder",
        "//tensorflow_addons_like/core/util/ctc/hosting:hosted_decoder",
        "//tensorflow_addons_like/core/util/ctc/frames:emissions",
        "//tensorflow_addons_like/core/util/ctc/text:transcript",
        "//third_party:onnxruntime_cc",
    ],
)

pytest_test(
    name = "append_test",
    deps = [
        ":onnx",
        "//tests/support",
    ],
)
