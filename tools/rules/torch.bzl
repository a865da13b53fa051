"""The rules for PyTorch's classes and ops."""

load(":libraries.bzl", "registering_library")
load(":nvcc.bzl", "if_cuda", "with_gpu_srcs")

_TORCH_COPTS = ["-std=c++20"]

# The headers then hide whatever is newer than 2.10, and refuse ATen. Their classes are
# hidden, so the compiler would warn of any visible class that holds one.
STABLE_TORCH_COPTS = _TORCH_COPTS + ["-DTORCH_TARGET_VERSION=0x020a000000000000", "-fvisibility=hidden"]

def torch_custom_op_library(name, srcs = [], gpu_srcs = [], deps = [], copts = [], linkopts = [], **attrs):
    """Builds ops on the stable ABI as STEM.so and as the alwayslink library STEM_lib.

    STEM.so loads into every release of PyTorch from 2.10.

    Args:
      name: STEM.so, or STEM.
      srcs: C++ sources and headers.
      gpu_srcs: sources and headers for nvcc, used only under --config=cuda. All
        sources are then compiled with USE_CUDA=1.
      deps: C++ libraries. PyTorch's headers are added.
      copts: compiler options. Those with -D, -U and -I reach nvcc too.
      linkopts: linker options.
      **attrs: other attributes of cc_library.
    """
    if gpu_srcs:
        stub = Label("//third_party/torch:libtorch.so")
        attrs["additional_linker_inputs"] = attrs.get("additional_linker_inputs", []) + if_cuda([stub])
        linkopts = linkopts + if_cuda(["-Wl,--push-state,--no-as-needed,$(location %s),--pop-state" % stub])
    attrs |= {
        "copts": STABLE_TORCH_COPTS + copts,
        "deps": deps + [Label("//third_party/torch:headers")],
        "srcs": srcs,
    }
    registering_library(
        name,
        stamp = Label("//third_party/torch:stamp"),
        stubs = [Label("//third_party/torch:libtorch_cpu.so")],
        linkopts = linkopts,
        **with_gpu_srcs(name, gpu_srcs, "USE_CUDA=1", "c++20", attrs)
    )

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
