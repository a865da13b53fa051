# What the decoder needs from a language model, and what the kinds of model share.

load("//tensorflow_addons_like:build_defs.bzl", "cc_unit_test")

package(default_visibility = [
    "//tensorflow_addons_like:core_users",
    "//tensorflow_addons_like/core/util/ctc:__subpackages__",
    "//tensorflow_addons_like/core/util/lm:__subpackages__",
])

cc_library(
    name = "model",
    srcs = ["model.cc"],
    hdrs = ["model.h"],
    deps = ["//tensorflow_addons_like/core/util/base:container"],
)

cc_library(
    name = "mixture",
    srcs = ["mixture.cc"],
    hdrs = ["mixture.h"],
    deps = [
        ":model",
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:limits",
    ],
)

cc_library(
    name = "model_file",
    srcs = ["model_file.cc"],
    hdrs = ["model_file.h"],
    deps = [
        ":mixture",
        ":model",
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/lm/kenlm:kenlm_model",
        "//tensorflow_addons_like/core/util/lm/ngram:ngram_model",
    ],
)

cc_library(
    name = "walker",
    srcs = ["walker.cc"],
    hdrs = ["walker.h"],
    deps = [
        ":model",
        ":word_index",
        "//tensorflow_addons_like/core/util/lm/ngram:ngram_model",
    ],
)

cc_library(
    name = "text",
    srcs = ["text.cc"],
    hdrs = ["text.h"],
    visibility = ["//tensorflow_addons_like/core/util/lm:__subpackages__"],
)

cc_library(
    name = "word_index",
    srcs = ["word_index.cc"],
    hdrs = [
        "hashing.h",
        "word_index.h",
    ],
    visibility = ["//tensorflow_addons_like/core/util/lm:__subpackages__"],
    deps = [
        ":model",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:large_allocator",
        "//tensorflow_addons_like/core/util/base:little_endian",
    ],
)

cc_unit_test(
    name = "walker_test",
    deps = [
        ":mixture",
        ":walker",
        "//tensorflow_addons_like/core/util/lm/estimate:kneser_ney",
    ],
)
