# The decoder with its streams and its file, and the drop-in op's search.

load("//tensorflow_addons_like:build_defs.bzl", "cc_unit_test")

package(default_visibility = ["//tensorflow_addons_like:core_users"])

cc_library(
    name = "ctc_beam_search",
    srcs = [
        "ctc_beam_search.cc",
        "ctc_beam_search_candidates.cc",
    ],
    hdrs = [
        "ctc_beam_search.h",
        "ctc_beam_search_candidates.h",
    ],
    deps = [
        "//tensorflow_addons_like/core/util/base:branch_free",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/base:prefix_tree",
        "//tensorflow_addons_like/core/util/ctc/frames:emissions",
        "//tensorflow_addons_like/core/util/ctc/frames:frame_scanner",
        "//tensorflow_addons_like/core/util/simd:kernels",
    ],
)

cc_library(
    name = "decoder",
    srcs = [
        "decoder.cc",
        "decoder_file.cc",
        "decoding.cc",
        "default_weights.cc",
        "frame_order.cc",
        "right_to_left.cc",
    ],
    hdrs = [
        "decoder.h",
        "decoding.h",
        "default_weights.h",
        "frame_order.h",
        "right_to_left.h",
    ],
    deps = [
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/base:limits",
        "//tensorflow_addons_like/core/util/base:unicode",
        "//tensorflow_addons_like/core/util/ctc/frames:emissions",
        "//tensorflow_addons_like/core/util/ctc/frames:frame_scanner",
        "//tensorflow_addons_like/core/util/ctc/frames:kept_frames",
        "//tensorflow_addons_like/core/util/ctc/lattice:lattice",
        "//tensorflow_addons_like/core/util/ctc/scoring:compose",
        "//tensorflow_addons_like/core/util/ctc/scoring:scorer",
        "//tensorflow_addons_like/core/util/ctc/scoring/hotwords:hotwords",
        "//tensorflow_addons_like/core/util/ctc/scoring/lexicon:lexicon",
        "//tensorflow_addons_like/core/util/ctc/scoring/pattern:pattern",
        "//tensorflow_addons_like/core/util/ctc/scoring/words:words",
        "//tensorflow_addons_like/core/util/ctc/search:prefix_search",
        "//tensorflow_addons_like/core/util/ctc/search/policies:guided_search",
        "//tensorflow_addons_like/core/util/ctc/text:discards",
        "//tensorflow_addons_like/core/util/ctc/text:labels",
        "//tensorflow_addons_like/core/util/ctc/text:spell",
        "//tensorflow_addons_like/core/util/ctc/text:transcript",
        "//tensorflow_addons_like/core/util/ctc/text:visual_order",
        "//tensorflow_addons_like/core/util/lm:model",
        "//tensorflow_addons_like/core/util/lm:model_file",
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

cc_unit_test(
    name = "ctc_beam_search_candidates_test",
    deps = [":ctc_beam_search"],
)

cc_unit_test(
    name = "ctc_beam_search_test",
    deps = [":ctc_beam_search"],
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
    name = "wide_frames_test",
    deps = [
        ":decoder",
        ":stream",
        "//tensorflow_addons_like/core/util/lm:mixture",
        "//tensorflow_addons_like/core/util/lm/estimate:kneser_ney",
    ],
)
