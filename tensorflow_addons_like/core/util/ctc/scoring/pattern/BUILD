# Regular expressions, as automata over the labels.

package(default_visibility = [
    "//tensorflow_addons_like:core_users",
    "//tensorflow_addons_like/core/util/ctc/scoring:__subpackages__",
    "//tensorflow_addons_like/core/util/ctc/search:__subpackages__",
])

cc_library(
    name = "pattern",
    srcs = [
        "pattern_tables.cc",
        "regex.cc",
    ],
    hdrs = [
        "pattern.h",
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
