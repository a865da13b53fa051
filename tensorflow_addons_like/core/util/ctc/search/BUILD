# The decoder's prefix search.

package(default_visibility = [
    "//tensorflow_addons_like:core_users",
    "//tensorflow_addons_like/core/util/ctc/align:__pkg__",
    "//tensorflow_addons_like/core/util/ctc/lattice:__pkg__",
    "//tensorflow_addons_like/core/util/ctc/search:__subpackages__",
])

cc_library(
    name = "prefix_tree",
    hdrs = ["prefix_tree.h"],
)

cc_library(
    name = "prefix_search",
    srcs = [
        "candidates.cc",
        "lattice_recorder.cc",
        "pattern_guide.cc",
        "prefix_search.cc",
        "prefix_search_children.cc",
        "prefix_search_lattice.cc",
        "prefix_search_results.cc",
        "recombination.cc",
        "trace.cc",
    ],
    hdrs = [
        "candidates.h",
        "context_arena.h",
        "entry.h",
        "hope.h",
        "lattice_recorder.h",
        "log_add.h",
        "path_allowance.h",
        "pattern_guide.h",
        "prefix_search.h",
        "stamped_table.h",
        "trace.h",
    ],
    deps = [
        ":prefix_tree",
        "//tensorflow_addons_like/core/util/base:branch_free",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/base:large_allocator",
        "//tensorflow_addons_like/core/util/ctc/frames:scanned_frame",
        "//tensorflow_addons_like/core/util/ctc/scoring:scorer",
        "//tensorflow_addons_like/core/util/ctc/scoring/pattern:pattern",
        "//tensorflow_addons_like/core/util/ctc/text:labels",
        "//tensorflow_addons_like/core/util/ctc/text:transcript",
        "//tensorflow_addons_like/core/util/simd:kernels",
    ],
)
