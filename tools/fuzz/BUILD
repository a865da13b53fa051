# Fuzz targets. docs/development.md says how to run them.

load(":fuzz.bzl", "fuzz_target")

package(default_testonly = True)

cc_library(
    name = "target",
    hdrs = [
        "choices.h",
        "target.h",
    ],
    deps = ["//tensorflow_addons_like/core/util/base:errors"],
)

cc_library(
    name = "models",
    srcs = ["models.cc"],
    hdrs = ["models.h"],
    deps = [
        "//tensorflow_addons_like/core/util/lm/arpa:arpa_parser",
        "//tensorflow_addons_like/core/util/lm/arpa:arpa_writer",
        "//tensorflow_addons_like/core/util/lm/estimate:kneser_ney",
        "//tensorflow_addons_like/core/util/lm/ngram:ngram_model",
    ],
)

cc_library(
    name = "frames",
    srcs = ["frames.cc"],
    hdrs = ["frames.h"],
    deps = [
        ":target",
        "//tensorflow_addons_like/core/util/ctc/frames:emissions",
    ],
)

cc_library(
    name = "lattice_checks",
    srcs = ["lattice_checks.cc"],
    hdrs = ["lattice_checks.h"],
    deps = [
        ":target",
        "//tensorflow_addons_like/core/util/base:unicode",
        "//tensorflow_addons_like/core/util/ctc:decoder",
        "//tensorflow_addons_like/core/util/ctc/align:phrase_finder",
    ],
)

cc_library(
    name = "decoding_checks",
    srcs = [
        "decoding_checks.cc",
        "top_k_checks.cc",
        "top_k_checks.h",
    ],
    hdrs = ["decoding_checks.h"],
    deps = [
        ":frames",
        ":lattice_checks",
        ":target",
        "//tensorflow_addons_like/core/util/ctc:decoder",
        "//tensorflow_addons_like/core/util/ctc:stream",
        "//tensorflow_addons_like/core/util/ctc/text:normalise",
    ],
)

fuzz_target(
    name = "align",
    runs = 500,
    deps = [
        ":frames",
        "//tensorflow_addons_like/core/util/ctc/align:alignment",
    ],
)

fuzz_target(
    name = "arpa",
    runs = 5000,
    deps = [
        ":models",
        "//tensorflow_addons_like/core/util/base:container",
    ],
)

fuzz_target(
    name = "beam_search",
    runs = 1000,
    deps = [
        ":frames",
        "//tensorflow_addons_like/core/util/base:limits",
        "//tensorflow_addons_like/core/util/ctc:ctc_beam_search",
    ],
)

fuzz_target(
    name = "builder",
    runs = 400,
    deps = [
        ":models",
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/lm/estimate:compile",
        "//tensorflow_addons_like/core/util/lm/estimate:kneser_ney",
        "//tensorflow_addons_like/core/util/lm/estimate:write_arpa",
    ],
)

fuzz_target(
    name = "decoder",
    runs = 1000,
    deps = [
        ":decoding_checks",
        ":models",
        "//tensorflow_addons_like/core/util/base:limits",
        "//tensorflow_addons_like/core/util/lm:mixture",
    ],
)

fuzz_target(
    name = "file",
    runs = 2000,
    deps = [
        ":decoding_checks",
        ":models",
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/base:crc32c",
        "//tensorflow_addons_like/core/util/lm:mixture",
    ],
)

fuzz_target(
    name = "kenlm",
    data = ["//tensorflow_addons_like/ctc/lm:kenlm_files"],
    runs = 5000,
    deps = [
        ":models",
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/lm:mixture",
        "//tensorflow_addons_like/core/util/lm:model_file",
        "//tensorflow_addons_like/core/util/lm:walker",
        "//tensorflow_addons_like/core/util/lm/kenlm:convert",
        "//tensorflow_addons_like/core/util/lm/kenlm:kenlm_model",
    ],
)
