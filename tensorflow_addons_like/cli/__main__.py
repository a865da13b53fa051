"""The `tfal` command, as `bazel run` starts it."""

import os

from tensorflow_addons_like.__main__ import run_and_exit

if __name__ == "__main__":
    # Bazel starts programs in its own tree; paths are relative to the user's folder.
    os.chdir(os.environ.get("BUILD_WORKING_DIRECTORY", "."))
    run_and_exit()
