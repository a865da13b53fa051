"""Declares a fuzz target."""

load("//tensorflow_addons_like:build_defs.bzl", "cc_unit_test")

def fuzz_target(name, runs, deps, data = []):
    """Makes NAME_fuzzer, for libFuzzer, and NAME_test, a short seeded run.

    Args:
      name: the target's name. NAME_fuzzer.cc defines what target.h declares.
      runs: how many inputs the test tries, after those in findings/NAME.
      deps: C++ libraries.
      data: files that its seeds come from.
    """
    native.cc_library(
        name = name,
        testonly = True,
        srcs = [name + "_fuzzer.cc"],
        data = data,
        deps = deps + [":target"],
    )
    native.cc_binary(
        name = name + "_fuzzer",
        testonly = True,
        srcs = ["libfuzzer_main.cc"],
        linkopts = ["-fsanitize=fuzzer"],
        tags = ["manual"],
        deps = [name, ":target"],
    )
    cc_unit_test(
        name = name + "_test",
        srcs = ["seeded_test.cc"],
        data = native.glob(["findings/%s/*" % name], allow_empty = True),
        env = {
            "TFAL_FUZZ_FINDINGS": "%s/findings/%s" % (native.package_name(), name),
            "TFAL_FUZZ_RUNS": str(runs),
        },
        deps = [name, ":target"],
    )
