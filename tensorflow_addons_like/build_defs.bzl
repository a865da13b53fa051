"""Rules for TensorFlow ops, TorchScript classes, Python extensions and their tests.

docs/build-rules.md is the reference. Loading this file needs neither framework.
"""

load("//tools/rules:files.bzl", "wheel_manifest")
load("//tools/rules:nvcc.bzl", "nvcc_objects")

# An op built as C++20 asks for Abseil symbols that TensorFlow's library lacks,
# while PyTorch's headers need C++20.
_TENSORFLOW_COPTS = ["-std=c++17", "-Wno-sign-compare"]
_TORCH_COPTS = ["-std=c++20"]

# The attributes that hold for every target of a macro.
_COMMON_ATTRS = ["features", "tags", "target_compatible_with", "testonly", "visibility"]

def _common(attrs):
    return {name: attrs[name] for name in _COMMON_ATTRS if name in attrs}

def _if_cuda(values):
    return select({Label("//third_party:using_cuda"): values, "//conditions:default": []})

def _shared_library(name, version_script, linkopts = [], deps = [], **attrs):
    native.cc_binary(
        name = name,
        linkshared = True,
        linkopts = linkopts + ["-Wl,--version-script=$(location %s)" % version_script],
        deps = deps + [version_script],
        **attrs
    )

def _registering_library(name, stamp, **attrs):
    """Defines STEM.so, and STEM_lib for linking the same code into a program."""
    stem = name.removesuffix(".so")

    # Nothing refers to the objects that register ops, so a linker would drop them.
    native.cc_library(name = stem + "_lib", alwayslink = True, linkstatic = True, **attrs)
    _shared_library(
        name = stem + ".so",
        version_script = Label("//tools/rules:hide_core.lds"),
        deps = [stem + "_lib", stamp],
        **_common(attrs)
    )
    if name == stem:
        native.alias(name = name, actual = stem + ".so", **_common(attrs))

def tf_custom_op_library(name, srcs = [], gpu_srcs = [], deps = [], copts = [], linkopts = [], **attrs):
    """Builds TensorFlow ops as STEM.so and as the alwayslink library STEM_lib.

    Args:
      name: STEM.so, or STEM.
      srcs: C++ sources and headers.
      gpu_srcs: sources and headers for nvcc, used only under --config=cuda. All
        sources are then compiled with GOOGLE_CUDA=1.
      deps: C++ libraries. TensorFlow is added.
      copts: compiler options. Those with -D, -U and -I reach nvcc too.
      linkopts: linker options.
      **attrs: other attributes of cc_library.
    """
    deps = deps + [Label("//third_party:tensorflow_cc")]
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
    _registering_library(
        name,
        stamp = Label("@local_tensorflow//:stamp"),
        srcs = srcs,
        copts = _TENSORFLOW_COPTS + copts,
        linkopts = linkopts,
        deps = deps,
        **attrs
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
    _registering_library(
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

def nanobind_extension(name, deps = [], copts = [], **attrs):
    """Builds the Python module NAME.so, and the py_library NAME that holds it.

    Args:
      name: the module's name, as in NB_MODULE.
      deps: C++ libraries. nanobind is added.
      copts: compiler options.
      **attrs: other attributes of cc_binary, srcs among them.
    """
    _shared_library(
        name = name + ".so",
        version_script = Label("//tools/rules:python_extension.lds"),
        copts = ["-fvisibility=hidden", "-fno-strict-aliasing"] + copts,
        deps = deps + [Label("@local_nanobind//:nanobind")],
        **attrs
    )
    native.py_library(name = name, data = [name + ".so"], **_common(attrs))

def if_tensorflow(values, otherwise = []):
    """Selects `values` if the build has TensorFlow."""
    return select({Label("@local_tensorflow//:present"): values, "//conditions:default": otherwise})

def if_torch(values, otherwise = []):
    """Selects `values` if the build has PyTorch."""
    return select({Label("@local_torch//:present"): values, "//conditions:default": otherwise})

def wheel_builder(name, deps, pyproject = "pyproject.toml", data = [], **attrs):
    """Defines a program that writes a wheel: `bazel run NAME -- DIR`.

    Args:
      name: the program's name.
      deps: Python libraries. The wheel holds their transitive sources and data
        from this workspace, at their paths in it.
      pyproject: the file whose [project] table is the wheel's metadata.
      data: the readme and licence files that the table names.
      **attrs: other attributes of py_binary.
    """
    manifest = name + "_manifest"
    wheel_manifest(name = manifest, deps = deps, pyproject = pyproject, **_common(attrs))
    main = Label("//tools/rules:build_wheel.py")
    native.py_binary(
        name = name,
        srcs = [main],
        main = main,
        args = ["$(rootpath %s)" % manifest],
        data = data + [manifest],
        deps = [Label("@local_wheel_tools//:python")],
        **attrs
    )

def pytest_test(name, srcs = None, deps = [], args = [], **attrs):
    """Runs pytest on Python files, which may hold absltest cases.

    Args:
      name: the test's name.
      srcs: the test files; NAME.py by default.
      deps: Python libraries.
      args: more arguments for pytest.
      **attrs: other attributes of py_test.
    """
    srcs = srcs or [name + ".py"]
    main = Label("//tools/rules:pytest_main.py")
    native.py_test(
        name = name,
        srcs = srcs + [main],
        main = main,
        args = args + ["$(rootpath %s)" % src for src in srcs],
        deps = deps + [Label("//third_party:test_packages")],
        **attrs
    )

def cc_unit_test(name, srcs = None, deps = [], **attrs):
    """Runs C++ tests written for googletest, which tools/testing/test.h includes.

    Args:
      name: the test's name.
      srcs: the test files; NAME.cc by default.
      deps: C++ libraries. googletest and main() are added.
      **attrs: other attributes of cc_test.
    """
    native.cc_test(
        name = name,
        srcs = srcs or [name + ".cc"],
        deps = deps + [Label("//tools/testing:test")],
        **attrs
    )
