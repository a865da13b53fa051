# What the decoder needs from a language model, and what the kinds of model share.

package(default_visibility = [
    "//tensorflow_addons_like:core_users",
    "//tensorflow_addons_like/core/util/ctc/scoring:__pkg__",
    "//tensorflow_addons_like/core/util/lm:__subpackages__",
])

cc_library(
    name = "model",
    hdrs = ["model.h"],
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
