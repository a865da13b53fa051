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
