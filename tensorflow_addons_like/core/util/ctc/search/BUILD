# The decoder's prefix search.

package(default_visibility = ["//tensorflow_addons_like:core_users"])

cc_library(
    name = "prefix_tree",
    hdrs = ["prefix_tree.h"],
)

cc_library(
    name = "prefix_search",
    srcs = [
        "prefix_search.cc",
        "prefix_search_results.cc",
        "trace.cc",
    ],
    hdrs = [
        "log_add.h",
        "prefix_search.h",
        "trace.h",
    ],
    deps = [
        ":prefix_tree",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/ctc/frames:emissions",
        "//tensorflow_addons_like/core/util/ctc/frames:frame_scanner",
        "//tensorflow_addons_like/core/util/ctc/scoring:scorer",
        "//tensorflow_addons_like/core/util/ctc/text:transcript",
    ],
)
