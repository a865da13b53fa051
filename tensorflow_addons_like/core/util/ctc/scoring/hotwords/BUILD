# Phrases that earn a reward, and their written forms.

load("//tensorflow_addons_like:build_defs.bzl", "cc_unit_test")

package(default_visibility = [
    "//tensorflow_addons_like:core_users",
    "//tensorflow_addons_like/core/util/ctc/align:__pkg__",
    "//tensorflow_addons_like/core/util/ctc/lattice:__pkg__",
    "//tensorflow_addons_like/core/util/ctc/scoring:__subpackages__",
    "//tensorflow_addons_like/core/util/ctc/search:__subpackages__",
])

cc_library(
    name = "hotwords",
    srcs = [
        "hotword_cache.cc",
        "hotword_forms.cc",
        "hotword_weight.cc",
        "hotwords.cc",
        "rare_words.cc",
    ],
    hdrs = [
        "hotword_cache.h",
        "hotword_forms.h",
        "hotword_reward.h",
        "hotword_weight.h",
        "hotwords.h",
        "rare_words.h",
    ],
    deps = [
        "//tensorflow_addons_like/core/util/base:byte_trie",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:limits",
        "//tensorflow_addons_like/core/util/base:unicode",
        "//tensorflow_addons_like/core/util/ctc/scoring:scorer",
        "//tensorflow_addons_like/core/util/ctc/scoring/words:words",
        "//tensorflow_addons_like/core/util/ctc/text:normalise",
        "//tensorflow_addons_like/core/util/ctc/text:segment",
        "//tensorflow_addons_like/core/util/ctc/text:spell",
        "//tensorflow_addons_like/core/util/ctc/text:transcript",
        "//tensorflow_addons_like/core/util/lm:model",
    ],
)

cc_unit_test(
    name = "hotword_cache_test",
    deps = [":hotwords"],
)
