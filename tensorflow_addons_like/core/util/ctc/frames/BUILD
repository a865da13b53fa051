# Views of a model's output, and the pass over each frame.

package(default_visibility = [
    "//tensorflow_addons_like:core_users",
    "//tensorflow_addons_like/core/util/ctc/align:__pkg__",
    "//tensorflow_addons_like/core/util/ctc/search:__subpackages__",
    "//tensorflow_addons_like/core/util/ctc/text:__pkg__",
])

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
    name = "scanned_frame",
    hdrs = ["scanned_frame.h"],
)

cc_library(
    name = "frame_scanner",
    srcs = [
        "frame_scanner.cc",
        "frame_scanner_top_k.cc",
    ],
    hdrs = ["frame_scanner.h"],
    deps = [
        ":emissions",
        ":scanned_frame",
        "//tensorflow_addons_like/core/util/base:errors",
        "//tensorflow_addons_like/core/util/simd:kernels",
    ],
)

cc_library(
    name = "kept_frames",
    hdrs = ["kept_frames.h"],
    deps = [":frame_scanner"],
)

cc_library(
    name = "padding",
    srcs = ["padding.cc"],
    hdrs = ["padding.h"],
    deps = [":emissions"],
)
