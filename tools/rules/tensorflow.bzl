"""The rule for TensorFlow ops."""

load(":libraries.bzl", "registering_library")
load(":nvcc.bzl", "nvcc_objects")

# An op built as C++20 asks for Abseil symbols that TensorFlow's library lacks.
_TENSORFLOW_COPTS = ["-std=c++17", "-Wno-sign-compare"]

_STUBS = [
    Label("//third_party/tensorflow:libtensorflow_framework.so.2"),
    Label("//third_party/tensorflow:libtensorflow_cc.so.2"),
]

def _if_cuda(values):
    return select({Label("//third_party:using_cuda"): values, "//conditions:default": []})

def tf_custom_op_library(name, srcs = [], gpu_srcs = [], deps = [], copts = [], linkopts = [], portable = False, **attrs):
    """Builds TensorFlow ops as STEM.so and as the alwayslink library STEM_lib.

    Args:
      name: STEM.so, or STEM.
      srcs: C++ sources and headers.
      gpu_srcs: sources and headers for nvcc, used only under --config=cuda. All
        sources are then compiled with GOOGLE_CUDA=1.
      deps: C++ libraries. TensorFlow and tfal/tf_op.h are added.
      copts: compiler options. Those with -D, -U and -I reach nvcc too.
      linkopts: linker options.
      portable: whether the ops use only TensorFlow's C interface, as tfal/tf_op.h
        does. STEM.so then loads into every release from 2.16 on.
      **attrs: other attributes of cc_library.
    """
    if portable and gpu_srcs:
        fail("%s cannot be portable and have gpu_srcs: TensorFlow's C interface gives a kernel no CUDA stream." % name)
    deps = deps + [
        Label("//tools/include:tf_op"),
        Label("@local_tensorflow//:headers" if portable else "//third_party:tensorflow_cc"),
    ]
    if gpu_srcs:
        objects = name.removesuffix(".so") + "_gpu_objects"
        cuda = [Label("@local_cuda//:runtime")]
        preprocessor_copts = [opt for opt in copts if opt[:2] in ["-D", "-U", "-I"]] if type(copts) == "list" else []
        nvcc_objects(
            name = objects,
            srcs = gpu_srcs,
            copts = ["-DGOOGLE_CUDA=1"] + preprocessor_copts,
            nvcc = Label("@local_cuda//:nvcc"),
            deps = deps + cuda,
            tags = ["manual"],
            testonly = attrs.get("testonly"),
        )
        srcs = srcs + _if_cuda([objects])
        copts = copts + _if_cuda(["-DGOOGLE_CUDA=1"])
        deps = deps + _if_cuda(cuda)
    registering_library(
        name,
        stamp = Label("//third_party/tensorflow:stamp" if portable else "@local_tensorflow//:stamp"),
        stubs = _STUBS if portable else None,
        srcs = srcs,
        copts = _TENSORFLOW_COPTS + copts,
        linkopts = linkopts,
        deps = deps,
        **attrs
    )
