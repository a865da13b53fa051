# docs/benchmarks.md says how to run these.

load("//tensorflow_addons_like:build_defs.bzl", "if_tensorflow", "if_torch")

py_library(
    name = "common",
    srcs = [
        "data.py",
        "measure.py",
    ],
    visibility = ["//tools:__subpackages__"],
    deps = ["//tensorflow_addons_like/ctc"],
)

py_binary(
    name = "alignment",
    srcs = ["alignment.py"],
    deps = [
        ":common",
        "//tensorflow_addons_like/ctc",
    ],
)

py_binary(
    name = "beam_search_op",
    srcs = ["beam_search_op.py"],
    deps = [
        ":common",
        "//tensorflow_addons_like/tensorflow",
    ],
)

py_binary(
    name = "building",
    srcs = ["building.py"],
    deps = [
        ":common",
        "//tensorflow_addons_like/cli",
        "//tensorflow_addons_like/ctc",
    ],
)

py_binary(
    name = "constraints",
    srcs = ["constraints.py"],
    deps = [
        ":common",
        ":contenders",
        "//tensorflow_addons_like/ctc",
    ],
)

py_binary(
    name = "vocabularies",
    srcs = ["vocabularies.py"],
    deps = [
        ":common",
        "//tensorflow_addons_like/ctc",
    ],
)

py_binary(
    name = "fields",
    srcs = ["fields.py"],
    deps = [
        ":common",
        "//tensorflow_addons_like/ctc",
    ],
)

py_library(
    name = "contenders",
    srcs = [
        "contenders.py",
        "peer_environment.py",
    ],
    data = ["peer_requirements.txt"],
    deps = [
        ":common",
        "//tensorflow_addons_like/ctc",
    ],
)

py_binary(
    name = "finding",
    srcs = ["finding.py"],
    deps = [
        ":common",
        "//tensorflow_addons_like/ctc",
    ],
)

py_binary(
    name = "hosts",
    srcs = ["hosts.py"],
    deps = [
        ":common",
        "//tensorflow_addons_like/onnx",
        "//tools/hosts",
    ] + if_tensorflow(["//tensorflow_addons_like/tensorflow"]) + if_torch(["//tensorflow_addons_like/torch"]),
)

py_binary(
    name = "open_streams",
    srcs = ["open_streams.py"],
    deps = [
        ":common",
        "//tensorflow_addons_like/tensorflow",
    ],
)

py_binary(
    name = "models",
    srcs = [
        "models.py",
        "peer_environment.py",
    ],
    data = ["peer_requirements.txt"],
    deps = [
        ":common",
        "//tensorflow_addons_like/ctc",
    ],
)

py_binary(
    name = "lattices",
    srcs = ["lattices.py"],
    deps = [
        ":common",
        "//tensorflow_addons_like/ctc",
        "//tensorflow_addons_like/huggingface",
        "//third_party:huggingface",
        "//third_party:torch",
    ],
)

py_binary(
    name = "peers",
    srcs = ["peers.py"],
    deps = [
        ":contenders",
        "//third_party:test_packages",
    ],
)

py_binary(
    name = "search_speed",
    srcs = ["search_speed.py"],
    deps = [
        ":common",
        ":contenders",
        "//tensorflow_addons_like/ctc",
    ],
)

py_binary(
    name = "drop_in",
    srcs = [
        "drop_in.py",
        "peer_environment.py",
    ],
    data = ["peer_requirements.txt"],
    deps = [
        ":common",
        "//tensorflow_addons_like/compat",
    ],
)

py_binary(
    name = "accuracy",
    srcs = ["accuracy.py"],
    deps = [":contenders"],
)

py_binary(
    name = "biasing",
    srcs = ["biasing.py"],
    deps = [":contenders"],
)

py_binary(
    name = "defaults",
    srcs = ["defaults.py"],
    deps = [":contenders"],
)

py_binary(
    name = "spoken",
    srcs = ["spoken.py"],
    deps = [
        ":common",
        "//tensorflow_addons_like/ctc",
    ],
)

py_binary(
    name = "endpointing",
    srcs = ["endpointing.py"],
    deps = [
        ":common",
        "//tensorflow_addons_like/ctc",
    ],
)

py_binary(
    name = "frames",
    srcs = ["frames.py"],
    deps = [
        ":common",
        "//tensorflow_addons_like/ctc",
    ],
)

py_binary(
    name = "loading",
    srcs = ["loading.py"],
    deps = [
        ":common",
        "//tensorflow_addons_like/ctc",
    ],
)

py_binary(
    name = "scripts",
    srcs = ["scripts.py"],
    deps = [
        ":common",
        "//tensorflow_addons_like/ctc",
    ],
)

py_binary(
    name = "scaling",
    srcs = ["scaling.py"],
    deps = [
        ":common",
        "//tensorflow_addons_like/ctc",
    ],
)

py_binary(
    name = "audio",
    srcs = ["audio.py"],
    deps = [
        ":common",
        "//tensorflow_addons_like/ctc",
        "//tensorflow_addons_like/huggingface",
        "//tests/support",
        "//third_party:huggingface",
        "//third_party:torch",
    ],
)

py_binary(
    name = "word_times",
    srcs = ["word_times.py"],
    deps = [
        ":common",
        "//tensorflow_addons_like/ctc",
    ],
)

py_binary(
    name = "toolkit",
    srcs = ["toolkit.py"],
    deps = [
        ":common",
        "//tensorflow_addons_like/cli",
        "//third_party:tensorflow",
        "//third_party:torch",
    ],
)
