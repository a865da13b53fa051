# Each op's signature and shape function. ../kernels builds them into libraries.

exports_files(
    glob(["*.cc"]),
    visibility = ["//tensorflow_addons_like/core/kernels:__pkg__"],
)
