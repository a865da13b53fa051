# The same checks in each framework, each framework in a process of its own.

load("//tensorflow_addons_like:build_defs.bzl", "pytest_test", "torch_cc_binary")

[
    pytest_test(
        name = "%s_%s_test" % (framework, suite),
        srcs = [suite + "_test.py"],
        data = [
            "conftest.py",
            "//tensorflow_addons_like/ctc/lm:kenlm_files",
        ],
        env = {"HOSTS": hosts},
        deps = [
            "//tensorflow_addons_like/" + package,
            "//tools/hosts",
        ],
    )
    for framework, package, hosts in [
        ("c", "c", "c"),
        ("numpy", "ctc", "numpy"),
        ("onnx", "onnx", "onnx"),
        ("tensorflow", "tensorflow:portable_for_tests", "tensorflow tf.function"),
        ("torch", "torch", "torch torch.op torchscript"),
    ]
    for suite in [
        "conformance",
        "memory",
    ]
]

[
    pytest_test(
        name = "frozen_%s_test" % framework,
        data = glob(["frozen/%s_*/**" % framework]),
        deps = [
            "//tensorflow_addons_like/" + framework,
            "//tools/hosts",
        ],
    )
    for framework in [
        "onnx",
        "tensorflow",
        "torch",
    ]
]

pytest_test(
    name = "c_test",
    deps = [
        "//tensorflow_addons_like/c",
        "//tests/support",
    ],
)

filegroup(
    name = "frozen_torch",
    srcs = glob(["frozen/torch_*/**"]),
    visibility = ["//tensorflow_addons_like/torch:__pkg__"],
)

torch_cc_binary(
    name = "run_package",
    testonly = True,
    srcs = ["run_package.cc"],
    tags = ["manual"],
)

# Compiling a package takes a minute.
pytest_test(
    name = "torch_package_test",
    data = [":run_package"],
    tags = ["manual"],
    deps = [
        "//tensorflow_addons_like/torch:portable",
        "//third_party:torch",
        "//tools/hosts",
    ],
)

cc_binary(
    name = "serve",
    testonly = True,
    srcs = ["serve.cc"],
    copts = ["-Wno-sign-compare"],
    deps = [
        "//tensorflow_addons_like/core/kernels:_ctc_ops_lib",
        "//third_party:tensorflow_cc",
    ],
)

pytest_test(
    name = "serving_test",
    data = [":serve"] + glob(["frozen/tensorflow_*/saved_model/**"]),
    deps = [
        "//tensorflow_addons_like/tensorflow",
        "//tools/hosts",
    ],
)
