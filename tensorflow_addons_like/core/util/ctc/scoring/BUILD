# What a prefix's text adds to its acoustic score.

package(default_visibility = [
    "//tensorflow_addons_like:core_users",
    "//tensorflow_addons_like/core/util/ctc/search:__pkg__",
])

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
        "//tensorflow_addons_like/core/util/base:byte_trie",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:limits",
        "//tensorflow_addons_like/core/util/ctc/text:labels",
        "//tensorflow_addons_like/core/util/lm:model",
    ],
)
