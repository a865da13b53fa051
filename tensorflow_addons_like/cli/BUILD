load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

py_library(
    name = "cli",
    srcs = glob(
        ["*.py"],
        exclude = [
            "*_test.py",
            "conftest.py",
        ],
    ) + ["//tensorflow_addons_like:__main__.py"],
    visibility = [
        "//:__pkg__",
        "//benchmarks:__pkg__",
        "//examples/c:__pkg__",
        "//tensorflow_addons_like/cli:__subpackages__",
        "//tensorflow_addons_like/huggingface:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//tensorflow_addons_like",
        "//tensorflow_addons_like/cli/toolkit",
        "//tensorflow_addons_like/ctc",
        "//tensorflow_addons_like/huggingface",
    ],
)

py_binary(
    name = "tfal",
    srcs = ["__main__.py"],
    data = ["//tensorflow_addons_like/c:files"],
    main = "__main__.py",
    visibility = ["//visibility:public"],
    deps = [":cli"],
)

# The same, with the packages that --model needs.
py_binary(
    name = "tfal_audio",
    srcs = ["__main__.py"],
    main = "__main__.py",
    visibility = ["//:__pkg__"],
    deps = [
        ":cli",
        "//third_party:huggingface",
        "//third_party:torch",
    ],
)

py_library(
    name = "fixtures",
    testonly = True,
    srcs = ["conftest.py"],
    data = [
        "//examples/sample",
        "//tensorflow_addons_like/ctc/lm:kenlm_files",
    ],
    deps = [
        ":cli",
        "//tests/support",
    ],
)

[
    pytest_test(
        name = name,
        deps = [":fixtures"],
    )
    for name in [
        "channels_test",
        "constraints_test",
        "emissions_test",
        "errors_test",
        "layering_test",
        "lattice_test",
        "lm_test",
        "numbers_test",
        "output_test",
        "resume_test",
        "text_files_test",
        "toolkits_test",
        "tune_test",
    ]
]

pytest_test(
    name = "cluster_test",
    env = {"OMP_NUM_THREADS": "1"},
    deps = [
        ":fixtures",
        "//third_party:huggingface",
        "//third_party:torch",
    ],
)
