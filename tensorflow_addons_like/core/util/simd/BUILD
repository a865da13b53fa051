# The vectorised loops, built for each instruction set and chosen at run time.

load("//tensorflow_addons_like:build_defs.bzl", "cc_unit_test")

cc_library(
    name = "kernels",
    srcs = [
        "arithmetic.inc",
        "beam_kernels.inc",
        "frame_kernels.inc",
        "kernels.cc",
        "kernels.inc",
        "vectors.inc",
    ],
    hdrs = ["kernels.h"],
    visibility = [
        "//tensorflow_addons_like:core_users",
        "//tensorflow_addons_like/core/util/ctc/frames:__pkg__",
        "//tensorflow_addons_like/core/util/ctc/search:__subpackages__",
    ],
    deps = [
        "//tensorflow_addons_like/core/util/base:branch_free",
        "//third_party:highway",
    ],
)

cc_unit_test(
    name = "kernels_test",
    deps = [":kernels"],
)
