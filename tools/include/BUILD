# Headers for op authors. The rules add them to each op's dependencies.

package(default_visibility = ["//visibility:public"])

# It names no TensorFlow, so that each rule can choose the headers to go with it.
cc_library(
    name = "tf_op",
    hdrs = glob(["tfal/**/*.h"]),
    includes = ["."],
    linkopts = ["-pthread"],
)

filegroup(
    name = "toolkit_files",
    srcs = glob(["**"]),
)
