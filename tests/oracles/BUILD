# What the tests take as right.

load("//tensorflow_addons_like:build_defs.bzl", "tf_custom_op_library")

package(
    default_testonly = True,
    default_visibility = ["//:__subpackages__"],
)

tf_custom_op_library(
    name = "_reference_beam_search.so",
    srcs = ["reference_beam_search_op.cc"],
)
