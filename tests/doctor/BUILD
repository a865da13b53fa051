# `tfal doctor` on libraries that really are built wrong.
# tests/install has the one that is built for another release of TensorFlow.

load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

package(default_testonly = True)

_OTHER_ABI = [
    "-U_GLIBCXX_USE_CXX11_ABI",
    "-D_GLIBCXX_USE_CXX11_ABI=0",
]

# These are plain libraries with no stamp, as g++ or CMake would make them.
[cc_binary(
    name = name + ".so",
    srcs = [source],
    copts = copts + [
        "-O0",
        "-w",
    ],
    linkshared = True,
    deps = deps,
) for name, source, copts, deps in [
    (
        "op_other_abi",
        "op.cc",
        _OTHER_ABI,
        ["@local_tensorflow//:cc"],
    ),
    (
        "op_cxx20",
        "op.cc",
        ["-std=c++20"],
        ["@local_tensorflow//:cc"],
    ),
    (
        "class_other_abi",
        "class.cc",
        ["-std=c++20"] + _OTHER_ABI,
        ["@local_torch//:cc"],
    ),
    (
        "later",
        "later.cc",
        [],
        ["@local_torch//:cc"],
    ),
    (
        "incomplete",
        "plain.cc",
        [],
        [],
    ),
    (
        "crashing",
        "plain.cc",
        ["-DCRASH"],
        [],
    ),
]]

# The samples' object files, linked without their frameworks.
[(
    filegroup(
        name = name + "_objects",
        srcs = [library],
        output_group = "compilation_outputs",
    ),
    cc_binary(
        name = name + ".so",
        srcs = [name + "_objects"],
        linkshared = True,
    ),
) for name, library in [
    ("op_not_linked", "//tensorflow_addons_like/core/kernels:_my_add_ops_lib"),
    ("class_not_linked", "//tensorflow_addons_like/torch:_stack_lib"),
]]

py_library(
    name = "clinic",
    srcs = ["clinic.py"],
    deps = ["//tensorflow_addons_like/cli"],
)

pytest_test(
    name = "plain_test",
    data = [
        ":crashing.so",
        ":incomplete.so",
    ],
    deps = [":clinic"],
)

pytest_test(
    name = "tensorflow_test",
    data = [
        ":op_cxx20.so",
        ":op_not_linked.so",
        ":op_other_abi.so",
        "//tests/tf_op:_sample_ops.so",
    ],
    deps = [
        ":clinic",
        "//tensorflow_addons_like/tensorflow",
    ],
)

pytest_test(
    name = "torch_test",
    data = [
        ":class_not_linked.so",
        ":class_other_abi.so",
        ":later.so",
    ],
    deps = [
        ":clinic",
        "//tensorflow_addons_like/torch",
    ],
)
