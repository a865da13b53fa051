# `tensorflow_addons_like.load`, with the system's compiler. tests/install has the slow cases.

load("//tensorflow_addons_like:build_defs.bzl", "pytest_test")

[
    pytest_test(
        name = framework + "_test",
        srcs = ["load_test.py"],
        env = {"FRAMEWORK": framework},
        deps = [
            "//tensorflow_addons_like/_toolkit",
            "//third_party:" + framework,
        ],
    )
    for framework in [
        "tensorflow",
        "torch",
    ]
]
