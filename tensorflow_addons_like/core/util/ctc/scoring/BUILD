# What a prefix's text adds to its acoustic score. Each folder has one kind of part.

package(default_visibility = [
    "//tensorflow_addons_like:core_users",
    "//tensorflow_addons_like/core/util/ctc/align:__pkg__",
    "//tensorflow_addons_like/core/util/ctc/lattice:__pkg__",
    "//tensorflow_addons_like/core/util/ctc/scoring:__subpackages__",
    "//tensorflow_addons_like/core/util/ctc/search:__subpackages__",
])

cc_library(
    name = "scorer",
    srcs = ["scorer.cc"],
    hdrs = [
        "constants.h",
        "constraint_graph.h",
        "part.h",
        "scorer.h",
    ],
    deps = [
        "//tensorflow_addons_like/core/util/base:sparse_automaton",
        "//tensorflow_addons_like/core/util/ctc/text:labels",
        "//tensorflow_addons_like/core/util/lm:model",
        "//tensorflow_addons_like/core/util/lm:walker",
    ],
)

cc_library(
    name = "compose",
    srcs = ["compose.cc"],
    hdrs = [
        "compose.h",
        "composed_scorer.h",
        "constraint_part.h",
        "prefix_text.h",
    ],
    deps = [
        ":scorer",
        "//tensorflow_addons_like/core/util/ctc/scoring/hotwords:hotwords",
        "//tensorflow_addons_like/core/util/ctc/scoring/lexicon:lexicon",
        "//tensorflow_addons_like/core/util/ctc/scoring/words:words",
        "//tensorflow_addons_like/core/util/ctc/text:labels",
    ],
)
