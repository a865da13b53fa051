load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

# To run a model, depend on //third_party:huggingface and //third_party:torch too.
py_library(
    name = "huggingface",
    srcs = glob(
        ["*.py"],
        exclude = ["*_test.py"],
    ),
    visibility = ["//visibility:public"],
    deps = ["//tensorflow_addons_like"],
)

[
    pytest_test(
        name = name,
        env = {"OMP_NUM_THREADS": "1"},
        deps = [
            ":huggingface",
            "//tensorflow_addons_like/cli",
            "//tests/support",
            "//third_party:huggingface",
            "//third_party:torch",
        ],
    )
    for name in [
        "acoustic_model_test",
        "listening_test",
        "recording_test",
    ]
]

pytest_test(
    name = "channels_command_test",
    env = {"OMP_NUM_THREADS": "1"},
    deps = [
        "//tensorflow_addons_like/cli",
        "//tests/support",
        "//third_party:huggingface",
        "//third_party:torch",
    ],
)

pytest_test(
    name = "causal_lm_test",
    deps = [
        ":huggingface",
        "//tensorflow_addons_like/cli",
        "//tests/support",
        "//third_party:huggingface",
        "//third_party:torch",
    ],
)

pytest_test(
    name = "frame_rate_test",
    env = {"OMP_NUM_THREADS": "1"},
    deps = [
        ":huggingface",
        "//tests/support",
        "//third_party:huggingface",
        "//third_party:torch",
    ],
)
