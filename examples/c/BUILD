load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

# It compiles the example as a user does, against the package and against the archive.
pytest_test(
    name = "transcribe_test",
    data = [
        "transcribe.c",
        "//:manual",
        "//examples/sample",
        "//tensorflow_addons_like/c:files",
    ],
    deps = [
        "//tensorflow_addons_like/c:write_archive",
        "//tensorflow_addons_like/cli",
    ],
)
