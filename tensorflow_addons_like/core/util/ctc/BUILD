# The decoder with its streams, batches and file, and the drop-in op's search.

load("//tensorflow_addons_like:build_defs.bzl", "cc_unit_test")

package(default_visibility = ["//tensorflow_addons_like:core_users"])

cc_library(
    name = "candidate_pool",
    srcs = ["candidate_pool.cc"],
    hdrs = ["candidate_pool.h"],
    deps = ["//tensorflow_addons_like/core/util/ctc/frames/simd:kernels"],
)

cc_library(
    name = "ctc_beam_search",
    srcs = ["ctc_beam_search.cc"],
    hdrs = ["ctc_beam_search.h"],
    deps = [
        ":candidate_pool",
        "//tensorflow_addons_like/core/util/base:branch_free",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/ctc/frames:emissions",
        "//tensorflow_addons_like/core/util/ctc/frames:frame_scanner",
        "//tensorflow_addons_like/core/util/ctc/search:prefix_tree",
    ],
)

cc_library(
    name = "decoding",
    srcs = ["decoding.cc"],
    hdrs = ["decoding.h"],
    deps = [
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/ctc/frames:emissions",
        "//tensorflow_addons_like/core/util/ctc/frames:frame_scanner",
        "//tensorflow_addons_like/core/util/ctc/frames:kept_frames",
        "//tensorflow_addons_like/core/util/ctc/scoring:scorer",
        "//tensorflow_addons_like/core/util/ctc/search:prefix_search",
        "//tensorflow_addons_like/core/util/ctc/text:labels",
    ],
)

cc_library(
    name = "decoder",
    srcs = [
        "decoder.cc",
        "decoder_file.cc",
    ],
    hdrs = ["decoder.h"],
    deps = [
        ":decoding",
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/ctc/frames:emissions",
        "//tensorflow_addons_like/core/util/ctc/scoring:compose",
        "//tensorflow_addons_like/core/util/ctc/scoring:hotwords",
        "//tensorflow_addons_like/core/util/ctc/scoring:lexicon_tables",
        "//tensorflow_addons_like/core/util/ctc/scoring:model_fit",
        "//tensorflow_addons_like/core/util/ctc/scoring:pattern_tables",
        "//tensorflow_addons_like/core/util/ctc/scoring:scorer",
        "//tensorflow_addons_like/core/util/ctc/scoring:word_tables",
        "//tensorflow_addons_like/core/util/ctc/text:labels",
        "//tensorflow_addons_like/core/util/ctc/text:lexicon",
        "//tensorflow_addons_like/core/util/ctc/text:transcript",
        "//tensorflow_addons_like/core/util/lm:model",
        "//tensorflow_addons_like/core/util/lm:model_file",
    ],
)

cc_library(
    name = "batch_call",
    srcs = ["batch_call.cc"],
    hdrs = ["batch_call.h"],
    deps = [
        ":decoder",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/base:limits",
        "//tensorflow_addons_like/core/util/ctc/frames:emissions",
    ],
)

cc_library(
    name = "hosted_decoder",
    srcs = ["hosted_decoder.cc"],
    hdrs = ["hosted_decoder.h"],
    deps = [
        ":decoder",
        "//tensorflow_addons_like/core/util/base:bytes",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:unicode",
    ],
)

cc_library(
    name = "stream",
    srcs = ["stream.cc"],
    hdrs = ["stream.h"],
    deps = [
        ":decoder",
        "//tensorflow_addons_like/core/util/base:errors",
    ],
)

cc_library(
    name = "stream_table",
    srcs = ["stream_table.cc"],
    hdrs = ["stream_table.h"],
    deps = [
        ":decoder",
        ":stream",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:unicode",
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

cc_unit_test(
    name = "candidate_pool_test",
    deps = [":candidate_pool"],
)

cc_unit_test(
    name = "decoder_test",
    deps = [
        ":decoder",
        ":stream",
        "//tensorflow_addons_like/core/util/base:work_queue",
        "//tensorflow_addons_like/core/util/ctc/align:phrase_finder",
        "//tensorflow_addons_like/core/util/lm:mixture",
        "//tensorflow_addons_like/core/util/lm/estimate:kneser_ney",
    ],
)

cc_unit_test(
    name = "ctc_beam_search_test",
    deps = [":ctc_beam_search"],
)
