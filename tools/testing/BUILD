cc_library(
    name = "test",
    testonly = True,
    srcs = ["main.cc"],
    hdrs = ["test.h"],
    visibility = ["//visibility:public"],
    deps = ["@local_gtest//:gtest"],
)

filegroup(
    name = "toolkit_files",
    srcs = [
        "BUILD",
        "main.cc",
        "test.h",
    ],
    visibility = ["//tensorflow_addons_like/_toolkit:__pkg__"],
)
