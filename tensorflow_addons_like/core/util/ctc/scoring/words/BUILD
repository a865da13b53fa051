# Language models and vocabularies, tied to the labels.

package(default_visibility = [
    "//tensorflow_addons_like:core_users",
    "//tensorflow_addons_like/core/util/ctc/align:__pkg__",
    "//tensorflow_addons_like/core/util/ctc/lattice:__pkg__",
    "//tensorflow_addons_like/core/util/ctc/scoring:__subpackages__",
    "//tensorflow_addons_like/core/util/ctc/search:__subpackages__",
])

cc_library(
    name = "words",
    srcs = [
        "label_tokens.cc",
        "model_index.cc",
        "segmentations.cc",
        "spelling_model.cc",
        "vocabulary_graph.cc",
        "word_list.cc",
        "word_model.cc",
        "word_tables.cc",
        "word_tables_file.cc",
    ],
    hdrs = [
        "label_model.h",
        "label_tokens.h",
        "model_fit.h",
        "model_index.h",
        "segmentations.h",
        "spelling_model.h",
        "token_scorer.h",
        "word_count.h",
        "word_list.h",
        "word_model.h",
        "word_tables.h",
    ],
    deps = [
        "//tensorflow_addons_like/core/util/base:byte_trie",
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/base:crc32c",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:unicode",
        "//tensorflow_addons_like/core/util/ctc/scoring:scorer",
        "//tensorflow_addons_like/core/util/ctc/text:labels",
        "//tensorflow_addons_like/core/util/ctc/text:normalise",
        "//tensorflow_addons_like/core/util/ctc/text:spell",
        "//tensorflow_addons_like/core/util/lm:model",
        "//tensorflow_addons_like/core/util/lm:walker",
    ],
)
