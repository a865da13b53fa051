"""The rules for PyTorch's classes and ops."""

load(":libraries.bzl", "registering_library")

_TORCH_COPTS = ["-std=c++20"]

def torch_custom_class_library(name, srcs = [], deps = [], copts = [], linkopts = [], **attrs):
    """Builds TorchScript classes and ops as STEM.so and as the alwayslink library STEM_lib.

    Args:
      name: STEM.so, or STEM.
      srcs: C++ sources and headers.
      deps: C++ libraries. PyTorch is added.
      copts: compiler options.
      linkopts: linker options.
      **attrs: other attributes of cc_library.
    """
    registering_library(
        name,
        stamp = Label("@local_torch//:stamp"),
        srcs = srcs,
        copts = _TORCH_COPTS + copts,
        linkopts = linkopts,
        deps = deps + [Label("//third_party:torch_cc")],
        **attrs
    )

def torch_cc_binary(name, deps = [], copts = [], **attrs):
    """Builds a C++ program that links PyTorch and no Python.

    Args:
      name: the program's name.
      deps: C++ libraries, among them the STEM_lib of each class that it loads.
      copts: compiler options.
      **attrs: other attributes of cc_binary.
    """
    native.cc_binary(
        name = name,
        copts = _TORCH_COPTS + copts,
        deps = deps + [Label("@local_torch//:runtime")],
        **attrs
    )
