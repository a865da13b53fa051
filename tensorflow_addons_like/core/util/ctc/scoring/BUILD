# What a prefix's text adds to its acoustic score.

load("//tensorflow_addons_like:build_defs.bzl", "cc_unit_test")

package(default_visibility = [
    "//tensorflow_addons_like:core_users",
    "//tensorflow_addons_like/core/util/ctc/align:__pkg__",
    "//tensorflow_addons_like/core/util/ctc/search:__pkg__",
])

cc_library(
    name = "scorer",
    srcs = ["scorer.cc"],
    hdrs = ["scorer.h"],
    deps = [
        "//tensorflow_addons_like/core/util/ctc/text:labels",
        "//tensorflow_addons_like/core/util/lm:walker",
    ],
)

cc_library(
    name = "model_fit",
    hdrs = ["model_fit.h"],
)

cc_library(
    name = "word_tables",
    srcs = [
        "label_tokens.cc",
        "model_index.cc",
        "readings.cc",
        "spelling_model.cc",
        "word_list.cc",
        "word_tables.cc",
        "word_tables_file.cc",
    ],
    hdrs = [
        "label_tokens.h",
        "model_index.h",
        "readings.h",
        "spelling_model.h",
        "word_list.h",
        "word_tables.h",
    ],
    deps = [
        ":scorer",
        "//tensorflow_addons_like/core/util/base:byte_trie",
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/base:crc32c",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:unicode",
        "//tensorflow_addons_like/core/util/ctc/text:keys",
        "//tensorflow_addons_like/core/util/ctc/text:labels",
        "//tensorflow_addons_like/core/util/lm:model",
    ],
)

cc_library(
    name = "hotwords",
    srcs = [
        "hotword_cache.cc",
        "hotword_forms.cc",
        "hotword_keys.cc",
        "hotword_weight.cc",
        "hotwords.cc",
    ],
    hdrs = [
        "hotword_cache.h",
        "hotword_forms.h",
        "hotword_keys.h",
        "hotword_weight.h",
        "hotwords.h",
    ],
    deps = [
        ":scorer",
        "//tensorflow_addons_like/core/util/base:byte_trie",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:limits",
        "//tensorflow_addons_like/core/util/base:unicode",
        "//tensorflow_addons_like/core/util/ctc/text:keys",
        "//tensorflow_addons_like/core/util/ctc/text:labels",
        "//tensorflow_addons_like/core/util/ctc/text:spelling",
        "//tensorflow_addons_like/core/util/ctc/text:transcript",
    ],
)

cc_library(
    name = "lexicon_tables",
    srcs = ["lexicon_tables.cc"],
    hdrs = ["lexicon_tables.h"],
    deps = [
        ":scorer",
        ":word_tables",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:sparse_automaton",
        "//tensorflow_addons_like/core/util/base:unicode",
        "//tensorflow_addons_like/core/util/ctc/text:labels",
        "//tensorflow_addons_like/core/util/ctc/text:lexicon",
        "//tensorflow_addons_like/core/util/ctc/text:transcript",
        "//tensorflow_addons_like/core/util/lm:model",
    ],
)

cc_library(
    name = "pattern_tables",
    srcs = [
        "pattern_tables.cc",
        "regex.cc",
    ],
    hdrs = [
        "pattern_tables.h",
        "regex.h",
    ],
    deps = [
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:sparse_automaton",
        "//tensorflow_addons_like/core/util/base:unicode",
        "//tensorflow_addons_like/core/util/ctc/text:labels",
    ],
)

cc_library(
    name = "compose",
    srcs = [
        "compose.cc",
        "composed_scorer.h",
        "hotword_reward.h",
        "label_model.h",
        "pattern.h",
        "prefix_text.h",
        "pronunciations.cc",
        "pronunciations.h",
        "token_scorer.h",
        "vocabulary.h",
        "word_count.h",
        "word_model.cc",
        "word_model.h",
    ],
    hdrs = [
        "compose.h",
        "part.h",
    ],
    deps = [
        ":hotwords",
        ":lexicon_tables",
        ":pattern_tables",
        ":scorer",
        ":word_tables",
        "//tensorflow_addons_like/core/util/ctc/text:labels",
        "//tensorflow_addons_like/core/util/lm:model",
        "//tensorflow_addons_like/core/util/lm:walker",
    ],
)

cc_unit_test(
    name = "hotword_cache_test",
    deps = [":hotwords"],
)
