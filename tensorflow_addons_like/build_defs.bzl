"""Rules for TensorFlow ops, TorchScript classes, Python extensions and their tests.

docs/build-rules.md is the reference. Loading this file needs neither framework.
"""

load("//tools/rules:files.bzl", "wheel_manifest")
load("//tools/rules:libraries.bzl", "common", "shared_library")
load("//tools/rules:tensorflow.bzl", _tf_custom_op_library = "tf_custom_op_library")
load("//tools/rules:torch.bzl", _torch_cc_binary = "torch_cc_binary", _torch_custom_class_library = "torch_custom_class_library", _torch_custom_op_library = "torch_custom_op_library")

tf_custom_op_library = _tf_custom_op_library
torch_cc_binary = _torch_cc_binary
torch_custom_class_library = _torch_custom_class_library
torch_custom_op_library = _torch_custom_op_library

def nanobind_extension(name, deps = [], copts = [], **attrs):
    """Builds the Python module NAME.so, and the py_library NAME that holds it.

    Args:
      name: the module's name, as in NB_MODULE.
      deps: C++ libraries. nanobind is added.
      copts: compiler options.
      **attrs: other attributes of cc_binary, srcs among them.
    """
    shared_library(
        name = name + ".so",
        version_script = Label("//tools/rules:python_extension.lds"),
        copts = ["-fvisibility=hidden", "-fno-strict-aliasing"] + copts,
        deps = deps + [Label("@local_nanobind//:nanobind")],
        **attrs
    )
    native.py_library(name = name, data = [name + ".so"], **common(attrs))

def if_tensorflow(values, otherwise = []):
    """Selects `values` if the build has TensorFlow."""
    return select({Label("@local_tensorflow//:present"): values, "//conditions:default": otherwise})

def if_torch(values, otherwise = []):
    """Selects `values` if the build has PyTorch."""
    return select({Label("@local_torch//:present"): values, "//conditions:default": otherwise})

def wheel_builder(name, deps, pyproject = "pyproject.toml", data = [], portable = False, **attrs):
    """Defines a program that writes a wheel: `bazel run NAME -- DIR`.

    Args:
      name: the program's name.
      deps: Python libraries. The wheel holds their transitive sources and data
        from this workspace, at their paths in it.
      pyproject: the file whose [project] table is the wheel's metadata.
      data: the readme and licence files that the table names.
      portable: whether it is a manylinux wheel, which a pinned compiler builds.
      **attrs: other attributes of py_binary.
    """
    manylinux = None
    if portable:
        manylinux = select({
            Label("//third_party:for_this_machine"): None,
            "//conditions:default": Label("@local_manylinux//:manylinux.json"),
        })

        # Or `//...` would fetch the compiler.
        attrs["tags"] = attrs.get("tags", []) + ["manual"]
    manifest = name + "_manifest"
    wheel_manifest(name = manifest, deps = deps, manylinux = manylinux, pyproject = pyproject, **common(attrs))
    main = Label("//tools/rules:build_wheel.py")
    native.py_binary(
        name = name,
        srcs = [main],
        main = main,
        args = ["$(rootpath %s)" % manifest],
        data = data + [manifest, Label("//tools/rules:check_wheel.py"), Label("//tensorflow_addons_like:_loader.py")],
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
