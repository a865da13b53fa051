cc_library(
    name = "test",
    testonly = True,
    srcs = ["test.cc"],
    hdrs = ["test.h"],
    linkopts = ["-pthread"],
    visibility = ["//visibility:public"],
)

filegroup(
    name = "toolkit_files",
    srcs = [
        "BUILD",
        "test.cc",
        "test.h",
    ],
    visibility = ["//tensorflow_addons_like/cli/toolkit:__pkg__"],
)
