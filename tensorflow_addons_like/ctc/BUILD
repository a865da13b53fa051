# The NumPy interface. Each of these uses only what stands before it:
# base, spoken, then lm, lattice and align, then io, decoder, tuning and ctc.

load("//tensorflow_addons_like:build_defs.bzl", "nanobind_extension", "pytest_test")

nanobind_extension(
    name = "_native",
    deps = ["//tensorflow_addons_like/ctc/binding"],
)

DECODER = [
    "_decoder.py",
    "_hosts.py",
    "_lexicon.py",
    "_options.py",
    "_stream.py",
    "_top_k.py",
]

# Arguments, results, text and files: what every folder may use.
py_library(
    name = "base",
    srcs = glob(
        ["_*.py"],
        exclude = DECODER + ["__init__.py"],
    ),
    data = ["_native.pyi"],
    visibility = [":__subpackages__"],
    deps = [
        ":_native",
        "//tensorflow_addons_like",
    ],
)

py_library(
    name = "decoder",
    srcs = DECODER,
    visibility = ["//tensorflow_addons_like/ctc/tuning:__pkg__"],
    deps = [
        ":base",
        "//tensorflow_addons_like/ctc/align",
        "//tensorflow_addons_like/ctc/io",
        "//tensorflow_addons_like/ctc/lattice",
        "//tensorflow_addons_like/ctc/lm",
        "//tensorflow_addons_like/ctc/spoken",
    ],
)

py_library(
    name = "ctc",
    srcs = ["__init__.py"],
    visibility = ["//visibility:public"],
    deps = [
        ":base",
        ":decoder",
        "//tensorflow_addons_like/ctc/io",
        "//tensorflow_addons_like/ctc/lattice",
        "//tensorflow_addons_like/ctc/lm",
        "//tensorflow_addons_like/ctc/tuning",
    ],
)

pytest_test(
    name = "imports_test",
    deps = [":ctc"],
)

pytest_test(
    name = "text_test",
    deps = [":ctc"],
)

pytest_test(
    name = "times_test",
    deps = [":ctc"],
)
