"""The `tfal` command.

Each command is a module of this package, imported only when it is run, with
`add_arguments(parser)` and `run(args) -> int`, which returns the exit status.
A ValueError or OSError is the user's mistake, and is shown without a traceback.
"""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from tensorflow_addons_like import __version__

__all__ = ["main"]

# The command NAME lives in the module _NAME.
_COMMANDS: dict[str, str] = {
    "new": "write a workspace for your own TensorFlow op or TorchScript class",
    "doctor": "show frameworks and build flags, or why a library does not load",
}


def _run(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="tfal", description="CTC decoding, and a toolkit for custom ops."
    )
    parser.add_argument("--version", action="version", version=f"tfal {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if argv and argv[0] == name:
            module = importlib.import_module(f"{__name__}._{name}")
            module.add_arguments(command)
            command.set_defaults(run_command=module.run)
    args = parser.parse_args(argv)
    status: int = args.run_command(args)
    sys.stdout.flush()
    return status


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return "out of memory" if isinstance(error, MemoryError) else str(error)


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command line `argv`, by default the process's; returns its status."""
    try:
        return _run(sys.argv[1:] if argv is None else argv)
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (ValueError, OSError, MemoryError) as error:
        print(f"tfal: error: {_describe(error)}", file=sys.stderr)
        return 1
