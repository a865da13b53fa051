"""The `tfal` command as a process, which `python -m tensorflow_addons_like` is too."""

import os
import sys
import threading
from typing import NoReturn

from tensorflow_addons_like.cli import main


def run_and_exit() -> NoReturn:
    status = main()
    # After Ctrl-C or an error, Python would wait for the items still being decoded.
    # By now the files are closed and the output is flushed.
    if status and threading.active_count() > 1:
        os._exit(status)
    sys.exit(status)


if __name__ == "__main__":
    run_and_exit()
