# The TensorFlow adapter: kernels check their input, call core/util and pack the outputs.

load("//tensorflow_addons_like:build_defs.bzl", "tf_custom_op_library")

# A host such as TensorFlow Serving links the *_lib targets.
package(default_visibility = [
    "//tensorflow_addons_like:hosts",
    "//tensorflow_addons_like/tensorflow:__subpackages__",
])

tf_custom_op_library(
    name = "_my_add_ops.so",
    srcs = [
        "my_add_op.cc",
        "my_add_op.h",
        "//tensorflow_addons_like/core/ops:my_add_ops.cc",
    ],
    gpu_srcs = [
        "my_add_op.h",
        "my_add_op_gpu.cu.cc",
    ],
)

cc_library(
    name = "core_bridge",
    hdrs = ["core_bridge.h"],
    visibility = ["//visibility:private"],
    deps = [
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/ctc/frames:emissions",
        "//third_party:tensorflow_cc",
    ],
)

tf_custom_op_library(
    name = "_ctc_ops.so",
    srcs = [
        "ctc_decoder_ops.cc",
        "ctc_resource_kernels.cc",
        "ctc_stream_kernels.cc",
        "decoder_resource.h",
        "resource_handles.h",
        "tensors.h",
        "//tensorflow_addons_like/core/ops:ctc_ops.cc",
        "//tensorflow_addons_like/core/ops:ctc_resource_ops.cc",
    ],
    deps = [
        ":core_bridge",
        "//tensorflow_addons_like/core/util/base:bytes",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:work_queue",
        "//tensorflow_addons_like/core/util/ctc/hosting:batch_call",
        "//tensorflow_addons_like/core/util/ctc:ctc_beam_search",
        "//tensorflow_addons_like/core/util/ctc/hosting:hosted_decoder",
        "//tensorflow_addons_like/core/util/ctc/hosting:stream_table",
        "//tensorflow_addons_like/core/util/ctc/frames:emissions",
        "//tensorflow_addons_like/core/util/ctc/text:transcript",
    ],
)
