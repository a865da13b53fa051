# Words that are read from phones.

package(default_visibility = [
    "//tensorflow_addons_like:core_users",
    "//tensorflow_addons_like/core/util/ctc/lattice:__pkg__",
    "//tensorflow_addons_like/core/util/ctc/scoring:__subpackages__",
    "//tensorflow_addons_like/core/util/ctc/search:__subpackages__",
])

cc_library(
    name = "lexicon",
    srcs = [
        "lexicon_scorer.cc",
        "lexicon_tables.cc",
    ],
    hdrs = [
        "lexicon_scorer.h",
        "lexicon_tables.h",
    ],
    deps = [
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/ctc/scoring:scorer",
        "//tensorflow_addons_like/core/util/ctc/scoring/hotwords:hotwords",
        "//tensorflow_addons_like/core/util/ctc/scoring/words:words",
        "//tensorflow_addons_like/core/util/ctc/text:labels",
        "//tensorflow_addons_like/core/util/ctc/text:normalise",
        "//tensorflow_addons_like/core/util/ctc/text:spell",
        "//tensorflow_addons_like/core/util/ctc/text:transcript",
        "//tensorflow_addons_like/core/util/lm:model",
        "//tensorflow_addons_like/core/util/lm:walker",
    ],
)
