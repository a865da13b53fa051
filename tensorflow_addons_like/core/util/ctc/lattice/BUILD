# Turns what a search recorded into a lattice of words.

package(default_visibility = [
    "//tensorflow_addons_like:core_users",
    "//tensorflow_addons_like/core/util/ctc/align:__pkg__",
])

cc_library(
    name = "lattice",
    srcs = [
        "lattice.cc",
        "lattice_builder.cc",
    ],
    hdrs = [
        "arc_bounds.h",
        "arc_writer.h",
        "lattice.h",
        "lattice_builder.h",
    ],
    deps = [
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/base:large_allocator",
        "//tensorflow_addons_like/core/util/base:log_add",
        "//tensorflow_addons_like/core/util/base:unicode",
        "//tensorflow_addons_like/core/util/ctc/scoring:scorer",
        "//tensorflow_addons_like/core/util/ctc/scoring/hotwords:hotwords",
        "//tensorflow_addons_like/core/util/ctc/scoring/lexicon:lexicon",
        "//tensorflow_addons_like/core/util/ctc/search:prefix_search",
        "//tensorflow_addons_like/core/util/ctc/text:discards",
        "//tensorflow_addons_like/core/util/ctc/text:labels",
        "//tensorflow_addons_like/core/util/ctc/text:segment",
        "//tensorflow_addons_like/core/util/ctc/text:transcript",
    ],
)
