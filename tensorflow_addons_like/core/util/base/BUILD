# Errors, limits and files: what the language model and the searches share.

package(default_visibility = ["//tensorflow_addons_like:core_users"])

cc_library(
    name = "errors",
    srcs = ["errors.cc"],
    hdrs = ["errors.h"],
)

cc_library(
    name = "heartbeat",
    hdrs = ["heartbeat.h"],
)

cc_library(
    name = "limits",
    hdrs = ["limits.h"],
)
