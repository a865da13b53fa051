"""The `tfal` command.

Each command is a module of this package, imported only when it is run, with
`add_arguments(parser)` and `run(args) -> int`, which returns the exit status.
A ValueError or OSError is the user's mistake, and is shown without a traceback.
"""

import argparse
import importlib
import os
import sys
import warnings
from collections.abc import Sequence

from tensorflow_addons_like import __version__
from tensorflow_addons_like.cli import _report

__all__ = ["main"]

# The command NAME lives in the module _NAME, here or in toolkit/.
_IN_TOOLKIT = ("new", "doctor")
_COMMANDS: dict[str, str] = {
    "decode": "turn emissions into text, subtitles and error rates",
    "align": "find when each word of a known text was spoken",
    "find": "find where phrases were spoken, with a confidence for each",
    "tune": "find the weights with the fewest errors, and save the decoder",
    "lm": "build, compile, score with or describe a language model",
    "new": "write a workspace for your own TensorFlow or PyTorch op",
    "doctor": "show frameworks and build flags, or why a library does not load",
}


def _run(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="tfal", description="CTC decoding, and a toolkit for custom ops."
    )
    parser.add_argument("--version", action="version", version=f"tfal {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=summary, allow_abbrev=False
        )
        if argv and argv[0] == name:
            package = f"{__name__}.toolkit" if name in _IN_TOOLKIT else __name__
            module = importlib.import_module(f"{package}._{name}")
            module.add_arguments(command)
            command.set_defaults(run_command=module.run)
    args = parser.parse_args(argv)
    _report.name_flags(vars(args))
    status: int = args.run_command(args)
    sys.stdout.flush()
    return status


def _drop_unwritable_output() -> None:
    """Python would otherwise complain of it again at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command line `argv`, by default the process's; returns its status."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_, **__: _report.warn(message)
            return _run(sys.argv[1:] if argv is None else argv)
    except BrokenPipeError:  # The reader has left, as `head` does.
        return 141
    except KeyboardInterrupt:
        return 130
    except _report.MISTAKES as error:
        _report.error(_report.describe(error))
        return 1
    finally:
        _drop_unwritable_output()
