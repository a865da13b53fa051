load("@tfal//tensorflow_addons_like:build_defs.bzl", "wheel_builder")

wheel_builder(
    name = "build_wheel",
    data = ["README.md"],
    portable = True,
    deps = ["//%{name}"],
)
