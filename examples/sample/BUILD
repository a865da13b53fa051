package(default_visibility = ["//visibility:public"])

exports_files([
    "README.md",
    "emissions.npz",
    "hotwords.txt",
    "labels.json",
    "refs.tsv",
])

filegroup(
    name = "sample",
    srcs = [
        "emissions.npz",
        "hotwords.txt",
        "labels.json",
        "refs.tsv",
    ],
)

py_binary(
    name = "decode_with_op",
    srcs = ["decode_with_op.py"],
    data = [":sample"],
    deps = ["//tensorflow_addons_like/tensorflow"],
)
