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

# The same ops twice: for the release that they are built against, and for any.
# The file's name is the same, since library_path finds a library by it.
[
    tf_custom_op_library(
        name = name,
        srcs = [
            "core_bridge.h",
            "ctc_decoder_ops.cc",
            "ctc_resource_kernels.cc",
            "ctc_stream_kernels.cc",
            "decoder_resource.h",
            "resource_handles.cc",
            "resource_handles.h",
            "runtime.h",
            "runtime_portable.cc" if portable else "runtime_release.cc",
            "//tensorflow_addons_like/core/ops:ctc_ops.cc",
            "//tensorflow_addons_like/core/ops:ctc_resource_ops.cc",
        ],
        portable = portable,
        deps = [
            "//tensorflow_addons_like/core/util/base:bytes",
            "//tensorflow_addons_like/core/util/base:errors",
            "//tensorflow_addons_like/core/util/base:heartbeat",
            "//tensorflow_addons_like/core/util/base:work_queue",
            "//tensorflow_addons_like/core/util/ctc:ctc_beam_search",
            "//tensorflow_addons_like/core/util/ctc/frames:emissions",
            "//tensorflow_addons_like/core/util/ctc/hosting:batch_call",
            "//tensorflow_addons_like/core/util/ctc/hosting:hosted_decoder",
            "//tensorflow_addons_like/core/util/ctc/hosting:stream_table",
            "//tensorflow_addons_like/core/util/ctc/text:transcript",
        ],
    )
    for name, portable in [
        ("_ctc_ops.so", False),
        ("portable/_ctc_ops.so", True),
    ]
]
