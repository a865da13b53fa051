# docs/benchmarks.md says how to run these.

py_library(
    name = "common",
    srcs = [
        "data.py",
        "measure.py",
    ],
    visibility = ["//tools:__subpackages__"],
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
