"""`tfal find`: where phrases and patterns were spoken."""

import argparse
import re
import warnings

import numpy as np

from tensorflow_addons_like import ctc
from tensorflow_addons_like.cli import _channels, _flags, _pipeline

_FORMATS = ("tsv", "jsonl")


def _probability(text: str) -> float:
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 1")


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise argparse.ArgumentTypeError(
            f"{text!r} is no regular expression: {error}"
        ) from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _flags.add_input(parser)
    group = parser.add_argument_group("phrases")
    group.add_argument(
        "--phrases",
        action="append",
        metavar="FILE",
        help="phrases to find, one a line, as for --hotwords",
    )
    group.add_argument(
        "--phrase", action="append", metavar="TEXT", help="one more; may be repeated"
    )
    group.add_argument(
        "--find-pattern",
        action="append",
        type=_pattern,
        metavar="REGEX",
        help="a regular expression to find anywhere in the text; may be repeated",
    )
    group.add_argument(
        "--threshold",
        type=_probability,
        default=0.5,
        metavar="X",
        help="the least confidence of a hit (default: 0.5)",
    )
    _flags.add_search(parser)
    _pipeline.add_arguments(parser, "tsv", formats=_FORMATS)


def run(args: argparse.Namespace) -> int:
    if not (args.phrases or args.phrase or args.find_pattern):
        raise ValueError(
            "there is nothing to find: pass --phrases, --phrase or --find-pattern"
        )
    _pipeline.check_arguments(args)
    decoder = _flags.make_decoder(args)
    phrases: dict[str | ctc.Hotword | re.Pattern[str], float | None] = {}
    for path in args.phrases or ():
        phrases.update(ctc.io.read_hotwords(path, labels=decoder.labels).items())
    phrases |= dict.fromkeys(args.phrase or ())
    phrases |= dict.fromkeys(args.find_pattern or ())
    # A bad phrase or pattern is one error, and not one for each item.
    with warnings.catch_warnings(action="ignore"):
        decoder.find(np.empty((0, len(decoder.labels)), np.float32), phrases)

    def find(item: ctc.io.Item) -> _channels.Hits:
        arrays = _channels.emissions(item).items()
        hits = {n: decoder.find(x, phrases, args.threshold) for n, x in arrays}
        return _channels.Hits(hits)

    return _pipeline.run(args, decoder, "Searching", find)
