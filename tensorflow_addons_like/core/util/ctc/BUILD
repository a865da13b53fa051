# The searches. No framework, no threads, no printing.

load("//tensorflow_addons_like:build_defs.bzl", "cc_unit_test")

package(default_visibility = ["//tensorflow_addons_like:core_users"])

cc_library(
    name = "emissions",
    srcs = ["emissions.cc"],
    hdrs = ["emissions.h"],
    deps = [
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:limits",
    ],
)

cc_library(
    name = "frame_scanner",
    srcs = ["frame_scanner.cc"],
    hdrs = ["frame_scanner.h"],
    deps = [
        ":emissions",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/ctc/simd:kernels",
    ],
)

cc_library(
    name = "prefix_tree",
    hdrs = ["prefix_tree.h"],
)

cc_library(
    name = "work_queue",
    hdrs = ["work_queue.h"],
)

cc_library(
    name = "ctc_beam_search",
    srcs = [
        "candidate_pool.cc",
        "ctc_beam_search.cc",
    ],
    hdrs = [
        "candidate_pool.h",
        "ctc_beam_search.h",
    ],
    deps = [
        ":emissions",
        ":frame_scanner",
        ":prefix_tree",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/base:heartbeat",
        "//tensorflow_addons_like/core/util/ctc/simd:kernels",
    ],
)

cc_unit_test(
    name = "ctc_beam_search_test",
    deps = [":ctc_beam_search"],
)
