"""The `tfal` command, as `bazel run` starts it."""

import os
import sys

from tensorflow_addons_like.cli import main

if __name__ == "__main__":
    # Bazel starts programs in its own tree; paths are relative to the user's folder.
    os.chdir(os.environ.get("BUILD_WORKING_DIRECTORY", "."))
    sys.exit(main())
