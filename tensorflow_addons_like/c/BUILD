# The C interface. It only grows, so its soname needs no number, nor a wheel a symlink.

load("//tensorflow_addons_like:build_defs.bzl", "cc_unit_test")
load("//tools/rules:libraries.bzl", "self_contained_library")

# What a wheel ships.
filegroup(
    name = "files",
    srcs = [
        "include/tfal/tfal.h",
        ":libtfal.so",
    ],
    visibility = ["//visibility:public"],
)

self_contained_library(
    name = "libtfal.so",
    linkopts = [
        "-Wl,-soname,libtfal.so",
        # Unloading it would leak its statics.
        "-Wl,-z,nodelete",
    ],
    version_script = "exports.lds",
    deps = [":tfal"],
)

# For linking the same code into a program.
cc_library(
    name = "tfal",
    srcs = [
        "boundary.cc",
        "boundary.h",
        "decoding.cc",
        "handles.h",
        "results.cc",
        "version.h",
    ],
    hdrs = ["include/tfal/tfal.h"],
    includes = ["include"],
    linkstatic = True,
    visibility = ["//tensorflow_addons_like:hosts"],
    deps = [
        "//tensorflow_addons_like/core/util/base:bytes",
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:unicode",
        "//tensorflow_addons_like/core/util/base:work_queue",
        "//tensorflow_addons_like/core/util/ctc:decoder",
        "//tensorflow_addons_like/core/util/ctc:stream",
        "//tensorflow_addons_like/core/util/ctc/frames:emissions",
        "//tensorflow_addons_like/core/util/ctc/hosting:frame_rate",
        "//tensorflow_addons_like/core/util/ctc/hosting:hosted_decoder",
    ],
    alwayslink = True,
)

genrule(
    name = "version",
    srcs = ["//:pyproject.toml"],
    outs = ["version.h"],
    cmd = "sed -n 's/^version = \\(.*\\)/namespace tfal::c { constexpr char kVersion[] = \\1; }/p' $< > $@",
)

# For tests that call the library through ctypes.
py_library(
    name = "c",
    data = [":files"],
    visibility = ["//tensorflow_addons_like:hosts"],
)

# `bazel run //tensorflow_addons_like/c:write_archive -- DIR`
py_binary(
    name = "write_archive",
    srcs = ["write_archive.py"],
    data = [
        ":files",
        "//:LICENSE",
        "//:NOTICE",
    ],
    visibility = ["//visibility:public"],
    deps = ["//tensorflow_addons_like"],
)

cc_unit_test(
    name = "tfal_test",
    deps = [
        ":tfal",
        "//tensorflow_addons_like/core/util/base:unicode",
        "//tensorflow_addons_like/core/util/ctc:decoder",
    ],
)
