py_binary(
    name = "portable_wheels",
    srcs = [
        "portable_wheels.py",
        "toolchains.py",
    ],
    visibility = ["//:__pkg__"],
)
