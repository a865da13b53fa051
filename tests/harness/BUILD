# The test header and CI's count must notice failures, or no other test means much.

load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

cc_binary(
    name = "failing_checks",
    testonly = True,
    srcs = ["failing_checks.cc"],
    deps = ["//tools/testing:test"],
)

pytest_test(
    name = "harness_test",
    data = [
        ":failing_checks",
        "//:.ci/count.py",
    ],
)
