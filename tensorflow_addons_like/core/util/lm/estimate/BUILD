# Estimating a model from text.

package(default_visibility = [
    "//tensorflow_addons_like:core_users",
    "//tensorflow_addons_like/core/util/lm:__subpackages__",
])

cc_library(
    name = "kneser_ney",
    srcs = ["kneser_ney.cc"],
    hdrs = ["kneser_ney.h"],
    deps = [
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/base:large_allocator",
        "//tensorflow_addons_like/core/util/base:limits",
        "//tensorflow_addons_like/core/util/lm:text",
        "//tensorflow_addons_like/core/util/lm:word_index",
        "//tensorflow_addons_like/core/util/lm/ngram:ngram_compiler",
        "//tensorflow_addons_like/core/util/lm/ngram:ngram_model",
    ],
)
