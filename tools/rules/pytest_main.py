"""Runs pytest on the files of a `pytest_test` target, as Bazel expects a test to."""

import os
import sys

import pytest
from absl import flags

if __name__ == "__main__":
    options = ["--import-mode=importlib", "-p", "no:cacheprovider", "-ra", "--tb=short"]
    if report := os.environ.get("XML_OUTPUT_FILE"):
        options.append(f"--junitxml={report}")
    if test_filter := os.environ.get("TESTBRIDGE_TEST_ONLY"):
        options += ["-k", test_filter]
    if scratch := os.environ.get("TEST_TMPDIR"):
        options.append(f"--basetemp={scratch}/pytest")
    # absltest's helpers read flags, which only absltest.main() would parse.
    flags.FLAGS.mark_as_parsed()
    sys.exit(pytest.main([*options, *sys.argv[1:]]))
