"""The rule for TensorFlow ops."""

load(":libraries.bzl", "registering_library")
load(":nvcc.bzl", "with_gpu_srcs")

# An op built as C++20 asks for Abseil symbols that TensorFlow's library lacks.
_TENSORFLOW_COPTS = ["-std=c++17", "-Wno-sign-compare"]

_STUBS = [
    Label("//third_party/tensorflow:libtensorflow_framework.so.2"),
    Label("//third_party/tensorflow:libtensorflow_cc.so.2"),
]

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
    attrs |= {
        "copts": _TENSORFLOW_COPTS + copts,
        "deps": deps + [
            Label("//tools/include:tf_op"),
            Label("@local_tensorflow//:headers" if portable else "//third_party:tensorflow_cc"),
        ],
        "srcs": srcs,
    }
    registering_library(
        name,
        stamp = Label("//third_party/tensorflow:stamp" if portable else "@local_tensorflow//:stamp"),
        stubs = _STUBS if portable else None,
        linkopts = linkopts,
        **with_gpu_srcs(name, gpu_srcs, "GOOGLE_CUDA=1", "c++17", attrs)
    )
