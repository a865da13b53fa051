# The n-gram language model: reading, building, storing and scoring.

load("//tensorflow_addons_like:build_defs.bzl", "cc_unit_test")

package(default_visibility = ["//tensorflow_addons_like:core_users"])

cc_library(
    name = "model",
    hdrs = ["model.h"],
)

cc_library(
    name = "text",
    srcs = ["text.cc"],
    hdrs = ["text.h"],
    visibility = ["//visibility:private"],
)

cc_library(
    name = "word_index",
    srcs = ["word_index.cc"],
    hdrs = [
        "hashing.h",
        "word_index.h",
    ],
    visibility = ["//visibility:private"],
    deps = [
        ":model",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:large_allocator",
        "//tensorflow_addons_like/core/util/base:little_endian",
    ],
)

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
        ":model",
        ":word_index",
        "//tensorflow_addons_like/core/util/base:bytes",
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:limits",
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
        "pacer.h",
    ],
    visibility = ["//visibility:private"],
    deps = [
        ":model",
        ":ngram_model",
        ":text",
        ":word_index",
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/base:large_allocator",
        "//tensorflow_addons_like/core/util/base:little_endian",
    ],
)

cc_library(
    name = "arpa_parser",
    srcs = [
        "arpa_parser.cc",
        "arpa_unigrams.cc",
    ],
    hdrs = [
        "arpa_number.h",
        "arpa_parser.h",
        "arpa_unigrams.h",
    ],
    deps = [
        ":ngram_compiler",
        ":ngram_model",
        ":text",
        ":word_index",
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/base:limits",
        "//tensorflow_addons_like/core/util/base:little_endian",
    ],
)

cc_library(
    name = "arpa_writer",
    srcs = ["arpa_writer.cc"],
    hdrs = ["arpa_writer.h"],
    deps = [
        ":ngram_model",
        "//tensorflow_addons_like/core/util/base:errors",
    ],
)

cc_library(
    name = "kneser_ney",
    srcs = ["kneser_ney.cc"],
    hdrs = ["kneser_ney.h"],
    deps = [
        ":ngram_compiler",
        ":ngram_model",
        ":text",
        ":word_index",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/base:large_allocator",
        "//tensorflow_addons_like/core/util/base:limits",
    ],
)

cc_unit_test(
    name = "arpa_parser_test",
    deps = [
        ":arpa_parser",
        ":arpa_writer",
        ":kneser_ney",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:limits",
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
