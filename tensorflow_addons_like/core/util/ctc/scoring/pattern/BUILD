# Regular expressions, as graphs over the labels.

package(default_visibility = [
    "//tensorflow_addons_like:core_users",
    "//tensorflow_addons_like/core/util/ctc/align:__pkg__",
])

cc_library(
    name = "pattern",
    srcs = [
        "pattern_tables.cc",
        "regex.cc",
    ],
    hdrs = [
        "pattern_tables.h",
        "regex.h",
    ],
    deps = [
        "//tensorflow_addons_like/core/util/base:container",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:sparse_automaton",
        "//tensorflow_addons_like/core/util/base:unicode",
        "//tensorflow_addons_like/core/util/ctc/scoring:scorer",
        "//tensorflow_addons_like/core/util/ctc/text:labels",
    ],
)
