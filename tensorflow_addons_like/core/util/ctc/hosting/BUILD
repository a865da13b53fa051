# What the hosts share: a call on a batch, open streams, and a decoder that a graph holds.

load("//tensorflow_addons_like:build_defs.bzl", "cc_unit_test")

package(default_visibility = ["//tensorflow_addons_like:core_users"])

cc_library(
    name = "batch_call",
    srcs = ["batch_call.cc"],
    hdrs = ["batch_call.h"],
    deps = [
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/base:limits",
        "//tensorflow_addons_like/core/util/base:work_queue",
        "//tensorflow_addons_like/core/util/ctc:decoder",
        "//tensorflow_addons_like/core/util/ctc/frames:emissions",
        "//tensorflow_addons_like/core/util/ctc/frames:padding",
    ],
)

cc_library(
    name = "frame_rate",
    srcs = ["frame_rate.cc"],
    hdrs = ["frame_rate.h"],
    deps = [
        "//tensorflow_addons_like/core/util/base:unicode",
        "//tensorflow_addons_like/core/util/ctc:decoder",
    ],
)

cc_library(
    name = "hosted_decoder",
    srcs = ["hosted_decoder.cc"],
    hdrs = ["hosted_decoder.h"],
    deps = [
        "//tensorflow_addons_like/core/util/base:bytes",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:unicode",
        "//tensorflow_addons_like/core/util/ctc:decoder",
        "//tensorflow_addons_like/core/util/ctc/text:normalise",
    ],
)

cc_library(
    name = "stream_table",
    srcs = ["stream_table.cc"],
    hdrs = ["stream_table.h"],
    deps = [
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:unicode",
        "//tensorflow_addons_like/core/util/ctc:decoder",
        "//tensorflow_addons_like/core/util/ctc:stream",
        "//tensorflow_addons_like/core/util/ctc/frames:emissions",
    ],
)

cc_unit_test(
    name = "stream_table_test",
    deps = [
        ":stream_table",
        "//tensorflow_addons_like/core/util/base:errors",
    ],
)
