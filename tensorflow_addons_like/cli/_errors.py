"""`--errors`: the file that shows what went wrong."""

import argparse
import os
from pathlib import Path

from tensorflow_addons_like import ctc
from tensorflow_addons_like.cli import _flags, _output


def _is_report(path: str) -> bool:
    import xopen

    with xopen.xopen(path, "rb", threads=0) as file:
        return file.read(32).split()[:2] == [b"rate", b"errors"]


def check_arguments(args: argparse.Namespace) -> None:
    if args.errors is None:
        return
    if args.refs is None:
        raise ValueError("--errors needs the true texts: pass --refs FILE")
    if args.errors == "-":
        return
    inputs = [*_flags.input_files(args), *filter(None, (args.model, args.rescore))]
    _output.check_file(args.errors, inputs)
    target = Path(os.path.realpath(args.errors))
    for name in "output", "plot", "save_emissions":
        if (other := getattr(args, name)) and str(target) == os.path.realpath(other):
            raise ValueError(f"--errors and --{name.replace('_', '-')} name one file")
    # Which of a folder's files are read is not known yet.
    for folder in filter(os.path.isdir, inputs):
        is_inside = target.is_relative_to(os.path.realpath(folder))
        if is_inside and target.is_file() and not _is_report(args.errors):
            raise ValueError(
                f"{args.errors} is in the input {folder}, and would be overwritten"
            )


def save(path: str, rates: ctc.ErrorRates) -> None:
    if path == "-":
        _output.print_text(rates.report())
        return
    with ctc.io.write_atomically(path) as write:
        write(rates.report().encode())
