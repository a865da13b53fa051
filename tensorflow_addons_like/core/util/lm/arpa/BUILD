# Reading and writing ARPA files.

load("//tensorflow_addons_like:build_defs.bzl", "cc_unit_test")

package(default_visibility = ["//tensorflow_addons_like:core_users"])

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
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/base:limits",
        "//tensorflow_addons_like/core/util/base:little_endian",
        "//tensorflow_addons_like/core/util/lm:model",
        "//tensorflow_addons_like/core/util/lm:text",
        "//tensorflow_addons_like/core/util/lm:word_index",
        "//tensorflow_addons_like/core/util/lm/ngram:ngram_compiler",
        "//tensorflow_addons_like/core/util/lm/ngram:ngram_model",
    ],
)

cc_library(
    name = "arpa_writer",
    srcs = ["arpa_writer.cc"],
    hdrs = ["arpa_writer.h"],
    visibility = [
        "//tensorflow_addons_like:core_users",
        "//tensorflow_addons_like/core/util/lm:__subpackages__",
    ],
    deps = [
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/lm/ngram:ngram_model",
    ],
)

cc_unit_test(
    name = "arpa_parser_test",
    deps = [
        ":arpa_parser",
        ":arpa_writer",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:limits",
        "//tensorflow_addons_like/core/util/lm/estimate:kneser_ney",
    ],
)
