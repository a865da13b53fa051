package(default_visibility = ["//visibility:public"])

exports_files([
    "emissions.npz",
    "labels.json",
    "refs.tsv",
])

filegroup(
    name = "sample",
    srcs = [
        "emissions.npz",
        "labels.json",
        "refs.tsv",
    ],
)
