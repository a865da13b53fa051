# What a label spells, how texts are compared, and what counts as one word.

package(default_visibility = [
    "//tensorflow_addons_like:core_users",
    "//tensorflow_addons_like/core/util/ctc/align:__pkg__",
    "//tensorflow_addons_like/core/util/ctc/lattice:__pkg__",
    "//tensorflow_addons_like/core/util/ctc/scoring:__subpackages__",
    "//tensorflow_addons_like/core/util/ctc/search:__subpackages__",
])

cc_library(
    name = "labels",
    srcs = ["labels.cc"],
    hdrs = ["labels.h"],
    deps = [
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:unicode",
        "//tensorflow_addons_like/core/util/ctc/frames:emissions",
    ],
)

cc_library(
    name = "alphabet",
    srcs = ["alphabet.cc"],
    hdrs = ["alphabet.h"],
    deps = [
        ":labels",
        "//tensorflow_addons_like/core/util/base:unicode",
    ],
)

cc_library(
    name = "keys",
    srcs = ["keys.cc"],
    hdrs = ["keys.h"],
    deps = [
        ":alphabet",
        ":labels",
        "//tensorflow_addons_like/core/util/base:byte_trie",
        "//tensorflow_addons_like/core/util/base:unicode",
    ],
)

cc_library(
    name = "spelling",
    srcs = ["spelling.cc"],
    hdrs = ["spelling.h"],
    deps = [
        ":keys",
        "//tensorflow_addons_like/core/util/base:unicode",
    ],
)

cc_library(
    name = "lexicon",
    srcs = [
        "lexicon.cc",
        "phones.cc",
    ],
    hdrs = [
        "lexicon.h",
        "phones.h",
    ],
    deps = [
        ":labels",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:limits",
        "//tensorflow_addons_like/core/util/base:unicode",
    ],
)

cc_library(
    name = "transcript",
    srcs = ["transcript.cc"],
    hdrs = ["transcript.h"],
    deps = [
        ":labels",
        "//tensorflow_addons_like/core/util/base:unicode",
    ],
)
