load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

py_library(
    name = "io",
    srcs = glob(["_*.py"]),
    visibility = ["//tensorflow_addons_like/ctc:__pkg__"],
    deps = [
        "//tensorflow_addons_like/ctc:base",
        "//tensorflow_addons_like/ctc/lm",
        "//tensorflow_addons_like/ctc/spoken",
    ],
)

pytest_test(
    name = "io_test",
    srcs = [
        "channels_test.py",
        "frame_rates_test.py",
        "lists_test.py",
        "pretrained_test.py",
        "readers_test.py",
        "subtitles_test.py",
    ],
    deps = [
        "//tensorflow_addons_like/ctc",
        "//tests/support",
    ],
)

pytest_test(
    name = "model_files_test",
    deps = [
        "//tensorflow_addons_like/ctc",
        "//third_party:huggingface",
        "//third_party:onnx",
    ],
)
