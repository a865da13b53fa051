# Estimating a model from text.

load("//tensorflow_addons_like:build_defs.bzl", "cc_unit_test")

package(default_visibility = [
    "//tensorflow_addons_like:core_users",
    "//tensorflow_addons_like/core/util/lm:__subpackages__",
])

cc_library(
    name = "workers",
    srcs = ["workers.cc"],
    hdrs = ["workers.h"],
    deps = ["//tensorflow_addons_like/core/util/base:heartbeat"],
)

cc_library(
    name = "spool",
    srcs = [
        "record_sort.cc",
        "spool.cc",
    ],
    hdrs = [
        "record_sort.h",
        "spool.h",
    ],
    visibility = ["//visibility:private"],
    deps = [
        "//tensorflow_addons_like/core/util/base:large_allocator",
        "//tensorflow_addons_like/core/util/base:limits",
        "//tensorflow_addons_like/core/util/base:little_endian",
        "//tensorflow_addons_like/core/util/base:temporary_file",
    ],
)

cc_library(
    name = "estimate",
    srcs = [
        "counts.cc",
        "estimate.cc",
    ],
    hdrs = [
        "counts.h",
        "estimate.h",
    ],
    deps = [
        ":spool",
        ":workers",
        "//tensorflow_addons_like/core/util/base:bytes",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/base:limits",
        "//tensorflow_addons_like/core/util/lm:model",
    ],
)

cc_library(
    name = "compile",
    srcs = [
        "compile.cc",
        "state_finder.cc",
    ],
    hdrs = [
        "compile.h",
        "state_finder.h",
    ],
    deps = [
        ":estimate",
        ":workers",
        "//tensorflow_addons_like/core/util/base:atomic_file",
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:large_allocator",
        "//tensorflow_addons_like/core/util/base:temporary_file",
        "//tensorflow_addons_like/core/util/lm/ngram:ngram_model",
        "//tensorflow_addons_like/core/util/lm/ngram:slot_writer",
    ],
)

cc_library(
    name = "write_arpa",
    srcs = ["write_arpa.cc"],
    hdrs = ["write_arpa.h"],
    deps = [
        ":estimate",
        ":spool",
        ":workers",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/lm/arpa:arpa_writer",
        "//tensorflow_addons_like/core/util/lm/ngram:ngram_model",
    ],
)

cc_library(
    name = "kneser_ney",
    srcs = ["kneser_ney.cc"],
    hdrs = ["kneser_ney.h"],
    deps = [
        ":compile",
        ":estimate",
        ":workers",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:limits",
        "//tensorflow_addons_like/core/util/lm:text",
        "//tensorflow_addons_like/core/util/lm:word_index",
        "//tensorflow_addons_like/core/util/lm/ngram:ngram_model",
    ],
)

cc_unit_test(
    name = "kneser_ney_test",
    deps = [
        ":compile",
        ":kneser_ney",
        ":spool",
        ":write_arpa",
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:work_queue",
        "//tensorflow_addons_like/core/util/lm/arpa:arpa_writer",
    ],
)
