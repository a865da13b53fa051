"""`python -m tensorflow_addons_like` is the `tfal` command."""

import sys

from tensorflow_addons_like.cli import main

if __name__ == "__main__":
    sys.exit(main())
