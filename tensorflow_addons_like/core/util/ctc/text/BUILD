# `labels` says what each class writes. A text reaches the labels through three
# stages, each of which uses only those before it. On the labels a to z:
#
#   normalise   which characters are the same   "Café" is "cafe"
#   segment     where words begin and end       "Café Wi-Fi!" is "Café", "Wi-Fi!"
#   spell       which labels say a word         "Wi-Fi!" is "wi fi" or "wifi"
#
# `transcript` is the way back, from a search's labels to text and words.

package(default_visibility = [
    "//tensorflow_addons_like:core_users",
    "//tensorflow_addons_like/core/util/ctc/align:__pkg__",
    "//tensorflow_addons_like/core/util/ctc/hosting:__pkg__",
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
    name = "normalise",
    srcs = [
        "normalise/alphabet.cc",
        "normalise/fold.cc",
        "normalise/keys.cc",
    ],
    hdrs = [
        "normalise/alphabet.h",
        "normalise/fold.h",
        "normalise/keys.h",
    ],
    deps = [
        ":labels",
        "//tensorflow_addons_like/core/util/base:byte_trie",
        "//tensorflow_addons_like/core/util/base:unicode",
    ],
)

cc_library(
    name = "segment",
    srcs = [
        "segment/hotword_keys.cc",
        "segment/words.cc",
    ],
    hdrs = [
        "segment/hotword_keys.h",
        "segment/words.h",
    ],
    deps = [
        ":labels",
        ":normalise",
        "//tensorflow_addons_like/core/util/base:unicode",
    ],
)

cc_library(
    name = "spell",
    srcs = [
        "spell/lexicon.cc",
        "spell/phones.cc",
        "spell/spelling.cc",
    ],
    hdrs = [
        "spell/lexicon.h",
        "spell/phones.h",
        "spell/spelling.h",
    ],
    deps = [
        ":labels",
        ":normalise",
        ":segment",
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
        ":segment",
        "//tensorflow_addons_like/core/util/base:unicode",
    ],
)

cc_library(
    name = "discards",
    srcs = ["discards.cc"],
    hdrs = ["discards.h"],
    deps = [
        ":labels",
        ":transcript",
        "//tensorflow_addons_like/core/util/ctc/frames:scanned_frame",
    ],
)

cc_library(
    name = "visual_order",
    srcs = ["visual_order.cc"],
    hdrs = ["visual_order.h"],
    deps = [
        ":labels",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:unicode",
    ],
)
