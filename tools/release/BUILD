py_binary(
    name = "portable_wheels",
    srcs = ["portable_wheels.py"],
    visibility = ["//:__pkg__"],
)
