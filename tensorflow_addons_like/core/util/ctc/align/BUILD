# Forced alignment, and finding phrases and patterns.

package(default_visibility = ["//tensorflow_addons_like:core_users"])

cc_library(
    name = "alignment",
    srcs = [
        "alignment.cc",
        "anchors.cc",
        "anchors.h",
        "comparison.cc",
        "comparison.h",
        "script.cc",
        "spelling_graph.cc",
        "spelling_graph.h",
        "survey.cc",
        "survey.h",
        "viterbi.cc",
        "viterbi.h",
    ],
    hdrs = [
        "alignment.h",
        "script.h",
    ],
    deps = [
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/ctc/frames:emissions",
        "//tensorflow_addons_like/core/util/ctc/frames:frame_scanner",
        "//tensorflow_addons_like/core/util/ctc/text:normalise",
        "//tensorflow_addons_like/core/util/ctc/text:transcript",
    ],
)

cc_library(
    name = "phrase_finder",
    srcs = [
        "hits.cc",
        "pattern_finder.cc",
        "phrase_finder.cc",
    ],
    hdrs = [
        "hits.h",
        "pattern_finder.h",
        "phrase_finder.h",
    ],
    deps = [
        "//tensorflow_addons_like/core/util/base:byte_trie",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/base:unicode",
        "//tensorflow_addons_like/core/util/ctc/lattice:lattice",
        "//tensorflow_addons_like/core/util/ctc/scoring/hotwords:hotwords",
        "//tensorflow_addons_like/core/util/ctc/scoring/pattern:pattern",
        "//tensorflow_addons_like/core/util/ctc/text:normalise",
        "//tensorflow_addons_like/core/util/ctc/text:spell",
    ],
)
