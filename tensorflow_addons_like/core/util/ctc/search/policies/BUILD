# The search under a constraint, and a policy for each kind.

package(default_visibility = ["//tensorflow_addons_like:core_users"])

cc_library(
    name = "guided_search",
    srcs = [
        "guided_search.cc",
        "lexicon_policy.cc",
        "lookahead.cc",
        "pattern_policy.cc",
        "trellis.cc",
        "trellis_wide_states.cc",
        "vocabulary_policy.cc",
    ],
    hdrs = [
        "guided_search.h",
        "lookahead.h",
        "policy.h",
        "trellis.h",
    ],
    deps = [
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/base:stamped_table",
        "//tensorflow_addons_like/core/util/ctc/frames:frame_scanner",
        "//tensorflow_addons_like/core/util/ctc/scoring:scorer",
        "//tensorflow_addons_like/core/util/ctc/scoring/lexicon:lexicon",
        "//tensorflow_addons_like/core/util/ctc/search:prefix_search",
        "//tensorflow_addons_like/core/util/ctc/text:transcript",
    ],
)
