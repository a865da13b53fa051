# KenLM's binary files: searching them in place, and converting them.

package(default_visibility = [
    "//tensorflow_addons_like:core_users",
    "//tensorflow_addons_like/core/util/lm:__subpackages__",
])

cc_library(
    name = "kenlm_model",
    srcs = [
        "file.cc",
        "kenlm_model.cc",
        "probing.cc",
        "probing_ngrams.cc",
        "trie.cc",
        "trie_level.cc",
        "words.cc",
    ],
    hdrs = [
        "file.h",
        "kenlm_model.h",
        "probing.h",
        "tables.h",
        "trie.h",
        "trie_level.h",
        "words.h",
    ],
    deps = [
        "//tensorflow_addons_like/core/util/base:bytes",
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:large_allocator",
        "//tensorflow_addons_like/core/util/base:limits",
        "//tensorflow_addons_like/core/util/base:little_endian",
        "//tensorflow_addons_like/core/util/lm:model",
        "//tensorflow_addons_like/core/util/lm:text",
        "//tensorflow_addons_like/core/util/lm/ngram:ngram_model",
    ],
)

cc_library(
    name = "convert",
    srcs = ["convert.cc"],
    hdrs = ["convert.h"],
    deps = [
        ":kenlm_model",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:limits",
        "//tensorflow_addons_like/core/util/lm:text",
        "//tensorflow_addons_like/core/util/lm:word_index",
        "//tensorflow_addons_like/core/util/lm/ngram:ngram_compiler",
        "//tensorflow_addons_like/core/util/lm/ngram:ngram_model",
    ],
)
