# The parts of build_defs.bzl's macros.

package(default_visibility = ["//visibility:public"])

exports_files([
    "build_wheel.py",
    "check_wheel.py",
    "hide_all.lds",
    "hide_core.lds",
    "pytest_main.py",
    "python_extension.lds",
])

filegroup(
    name = "toolkit_files",
    srcs = glob(["*"]),
)
