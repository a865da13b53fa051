py_library(
    name = "spoken",
    srcs = glob(["_*.py"]),
    visibility = ["//tensorflow_addons_like/ctc:__subpackages__"],
    deps = ["//tensorflow_addons_like/ctc:base"],
)
