# The decoder's prefix search, which knows of no constraint.

package(default_visibility = [
    "//tensorflow_addons_like:core_users",
    "//tensorflow_addons_like/core/util/ctc/align:__pkg__",
    "//tensorflow_addons_like/core/util/ctc/lattice:__pkg__",
    "//tensorflow_addons_like/core/util/ctc/search:__subpackages__",
])

cc_library(
    name = "prefix_search",
    srcs = [
        "candidates.cc",
        "lattice_recorder.cc",
        "open_search.cc",
        "prefix_search.cc",
        "prefix_search_results.cc",
        "recombination.cc",
        "trace.cc",
    ],
    hdrs = [
        "candidates.h",
        "context_arena.h",
        "entry.h",
        "lattice_recorder.h",
        "path_allowance.h",
        "open_search.h",
        "prefix_search.h",
        "trace.h",
    ],
    deps = [
        "//tensorflow_addons_like/core/util/base:branch_free",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/base:large_allocator",
        "//tensorflow_addons_like/core/util/base:log_add",
        "//tensorflow_addons_like/core/util/base:prefix_tree",
        "//tensorflow_addons_like/core/util/base:stamped_table",
        "//tensorflow_addons_like/core/util/ctc/frames:scanned_frame",
        "//tensorflow_addons_like/core/util/ctc/scoring:scorer",
        "//tensorflow_addons_like/core/util/ctc/text:labels",
        "//tensorflow_addons_like/core/util/ctc/text:normalise",
        "//tensorflow_addons_like/core/util/ctc/text:transcript",
        "//tensorflow_addons_like/core/util/simd:kernels",
    ],
)
