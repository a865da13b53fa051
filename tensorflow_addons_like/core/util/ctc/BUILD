# The searches. No framework, no threads, no printing.

load("//tensorflow_addons_like:build_defs.bzl", "cc_unit_test")

package(default_visibility = ["//tensorflow_addons_like:core_users"])

cc_library(
    name = "emissions",
    srcs = ["emissions.cc"],
    hdrs = ["emissions.h"],
    deps = [
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:limits",
    ],
)

cc_library(
    name = "frame_scanner",
    srcs = ["frame_scanner.cc"],
    hdrs = ["frame_scanner.h"],
    deps = [
        ":emissions",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/ctc/simd:kernels",
    ],
)

cc_library(
    name = "prefix_tree",
    hdrs = ["prefix_tree.h"],
)

cc_library(
    name = "work_queue",
    hdrs = ["work_queue.h"],
)

cc_library(
    name = "candidate_pool",
    srcs = ["candidate_pool.cc"],
    hdrs = ["candidate_pool.h"],
    deps = ["//tensorflow_addons_like/core/util/ctc/simd:kernels"],
)

cc_library(
    name = "ctc_beam_search",
    srcs = ["ctc_beam_search.cc"],
    hdrs = ["ctc_beam_search.h"],
    deps = [
        ":candidate_pool",
        ":emissions",
        ":frame_scanner",
        ":prefix_tree",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/ctc/simd:kernels",
    ],
)

cc_library(
    name = "labels",
    srcs = [
        "labels.cc",
        "unicode.cc",
    ],
    hdrs = [
        "labels.h",
        "unicode.h",
    ],
    deps = [
        ":emissions",
        "//tensorflow_addons_like/core/util/base:errors",
    ],
)

cc_library(
    name = "transcript",
    srcs = ["transcript.cc"],
    hdrs = ["transcript.h"],
    deps = [":labels"],
)

cc_library(
    name = "byte_trie",
    hdrs = ["byte_trie.h"],
    deps = ["//tensorflow_addons_like/core/util/base:errors"],
)

cc_library(
    name = "scorer",
    srcs = [
        "hotwords.cc",
        "lexicon.cc",
        "scorer.cc",
        "spelling_model.cc",
    ],
    hdrs = [
        "hotwords.h",
        "lexicon.h",
        "scorer.h",
        "spelling_model.h",
    ],
    deps = [
        ":byte_trie",
        ":labels",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:limits",
        "//tensorflow_addons_like/core/util/lm:model",
    ],
)

cc_library(
    name = "prefix_search",
    srcs = [
        "prefix_search.cc",
        "prefix_search_results.cc",
        "trace.cc",
    ],
    hdrs = [
        "log_add.h",
        "prefix_search.h",
        "trace.h",
    ],
    deps = [
        ":emissions",
        ":frame_scanner",
        ":prefix_tree",
        ":scorer",
        ":transcript",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:heartbeat",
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
        ":emissions",
        ":labels",
        ":prefix_search",
        ":scorer",
        ":transcript",
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/lm:ngram_model",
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
        "//tensorflow_addons_like/core/util/base:limits",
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
    name = "alignment",
    srcs = [
        "alignment.cc",
        "anchors.cc",
        "anchors.h",
        "spelling_graph.cc",
        "viterbi.cc",
        "viterbi.h",
    ],
    hdrs = [
        "alignment.h",
        "spelling_graph.h",
    ],
    deps = [
        ":byte_trie",
        ":emissions",
        ":frame_scanner",
        ":labels",
        ":transcript",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:heartbeat",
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
        ":work_queue",
        "//tensorflow_addons_like/core/util/lm:kneser_ney",
    ],
)

cc_unit_test(
    name = "ctc_beam_search_test",
    deps = [":ctc_beam_search"],
)
