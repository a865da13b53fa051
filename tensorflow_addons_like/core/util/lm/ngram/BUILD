# The n-gram model in our own format, and its compiler.

load("//tensorflow_addons_like:build_defs.bzl", "cc_unit_test")

package(default_visibility = [
    "//tensorflow_addons_like:core_users",
    "//tensorflow_addons_like/core/util/lm:__subpackages__",
])

cc_library(
    name = "ngram_model",
    srcs = [
        "ngram_model.cc",
        "vocabulary.cc",
    ],
    hdrs = [
        "ngram_model.h",
        "slot_layout.h",
        "vocabulary.h",
    ],
    deps = [
        "//tensorflow_addons_like/core/util/base:bytes",
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:limits",
        "//tensorflow_addons_like/core/util/lm:model",
        "//tensorflow_addons_like/core/util/lm:word_index",
    ],
)

cc_library(
    name = "slot_writer",
    srcs = ["slot_writer.cc"],
    hdrs = ["slot_writer.h"],
    visibility = ["//tensorflow_addons_like/core/util/lm:__subpackages__"],
    deps = [
        ":ngram_model",
        "//tensorflow_addons_like/core/util/base:bytes",
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:large_allocator",
        "//tensorflow_addons_like/core/util/base:little_endian",
        "//tensorflow_addons_like/core/util/lm:word_index",
    ],
)

cc_library(
    name = "ngram_compiler",
    srcs = [
        "automaton.cc",
        "context_tree.cc",
        "ngram_compiler.cc",
    ],
    hdrs = [
        "automaton.h",
        "context_tree.h",
        "ngram_compiler.h",
    ],
    visibility = ["//tensorflow_addons_like/core/util/lm:__subpackages__"],
    deps = [
        ":ngram_model",
        ":slot_writer",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/base:large_allocator",
        "//tensorflow_addons_like/core/util/lm:model",
        "//tensorflow_addons_like/core/util/lm:text",
        "//tensorflow_addons_like/core/util/lm:word_index",
    ],
)

cc_unit_test(
    name = "ngram_model_test",
    deps = [
        ":ngram_compiler",
        ":ngram_model",
        "//tensorflow_addons_like/core/util/base:errors",
    ],
)
