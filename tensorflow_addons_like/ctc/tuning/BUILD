load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

py_library(
    name = "tuning",
    srcs = glob(["_*.py"]),
    visibility = ["//tensorflow_addons_like/ctc:__pkg__"],
    deps = [
        "//tensorflow_addons_like/ctc:base",
        "//tensorflow_addons_like/ctc:decoder",
        "//tensorflow_addons_like/ctc/lattice",
        "//tensorflow_addons_like/ctc/lm",
        "//tensorflow_addons_like/ctc/spoken",
    ],
)

pytest_test(
    name = "error_rates_test",
    deps = ["//tensorflow_addons_like/ctc"],
)

pytest_test(
    name = "error_report_test",
    deps = ["//tensorflow_addons_like/ctc"],
)

pytest_test(
    name = "tuning_test",
    deps = ["//tensorflow_addons_like/ctc"],
)
