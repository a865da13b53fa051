# The tests are in //tests/decoder.

py_library(
    name = "lattice",
    srcs = glob(["_*.py"]),
    visibility = [
        "//tensorflow_addons_like/ctc:__pkg__",
        "//tensorflow_addons_like/ctc/tuning:__pkg__",
    ],
    deps = ["//tensorflow_addons_like/ctc:base"],
)
