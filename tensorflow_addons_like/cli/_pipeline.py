"""What the commands share: items in, through the threads, results out."""

import argparse
import contextlib
import os
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from tensorflow_addons_like import ctc
from tensorflow_addons_like.cli import (
    _audio,
    _flags,
    _items,
    _output,
    _plots,
    _report,
    _threads,
)
from tensorflow_addons_like.cli._items import Failure
from tensorflow_addons_like.ctc.io import Item

_FRAME_RATE = 50.0
_SUFFIXES = {
    "text": ".txt",
    "jsonl": ".jsonl",
    "ctm": ".ctm",
    "srt": ".srt",
    "vtt": ".vtt",
    "tsv": ".tsv",
}
_TRANSCRIPTS = ("text", "jsonl", "ctm", "srt", "vtt")
_SUBTITLES = ("srt", "vtt")


class Outcome(NamedTuple):
    best: ctc.Hypothesis
    nbest: list[ctc.Hypothesis] | None = None
    error: str | None = None  # Fails the item, though its result is written.
    alternatives: list[list[ctc.Span]] | None = None

    @property
    def spans(self) -> list[ctc.Span]:
        return self.best.words

    def failed(self, error: str) -> "Outcome":
        return self._replace(error=error)

    def format(self, args: argparse.Namespace, id: str, frame_rate: float) -> str:
        return ctc.io.format_result(
            self.nbest or self.best,
            args.format,
            id=id,
            frame_rate=frame_rate,
            alternatives=self.alternatives,
            characters=args.characters,
        )


class Hits(NamedTuple):
    """The outcome of a search for phrases."""

    spans: list[ctc.Span]
    error: None = None
    alternatives: None = None

    def format(self, args: argparse.Namespace, id: str, frame_rate: float) -> str:
        return ctc.io.format_hits(self.spans, args.format, id=id, frame_rate=frame_rate)


def add_arguments(
    parser: argparse.ArgumentParser,
    default_format: str,
    formats: Sequence[str] = _TRANSCRIPTS,
) -> None:
    group = parser.add_argument_group("output")
    group.add_argument(
        "--format",
        choices=formats,
        help=f"(default: by the suffix of --output, or else {default_format})",
    )
    group.add_argument(
        "--output",
        metavar="PATH",
        help="a file, or FOLDER/ for a file per item (default: standard output)",
    )
    group.add_argument(
        "--frame-rate",
        type=_flags.positive_number,
        metavar="X",
        help=f"the model's frames a second (default: --model's, or {_FRAME_RATE:g})",
    )
    group.add_argument(
        "--plot",
        metavar="FILE",
        help="draw the first items' emissions and words, as .png, .svg or .pdf",
    )
    if formats == _TRANSCRIPTS:
        group.add_argument(
            "--characters",
            action="store_true",
            help="give each character's frames too, in jsonl",
        )
    parser.set_defaults(
        default_format=default_format, formats=formats, characters=False
    )


def check_arguments(args: argparse.Namespace) -> None:
    """Settles the format, and finds what is wrong before a model is loaded."""
    by_suffix = {_SUFFIXES[name]: name for name in args.formats}
    suffix = os.path.splitext((args.output or "").lower().removesuffix(".gz"))[1]
    default = "jsonl" if args.characters else args.default_format
    args.format = args.format or by_suffix.get(suffix, default)
    if args.characters and args.format != "jsonl":
        raise ValueError(f"--characters needs the format jsonl, not {args.format}")
    if args.output not in (None, "-") and not _output.is_folder(args.output):
        _output.check_file(args.output, _flags.input_files(args))
    if args.plot is not None:
        _plots.check(args.plot, _flags.input_files(args))


def _only_item(items: Iterable[Item | Failure], why: str) -> list[Item | Failure]:
    found: list[Item | Failure] = []
    for item in items:
        found.append(item)
        if isinstance(item, Item) and sum(isinstance(x, Item) for x in found) > 1:
            raise ValueError(f"there are several items, but {why}")
    return found


def run(
    args: argparse.Namespace,
    decoder: ctc.Decoder,
    title: str,
    work: Callable[[Item], Outcome | Hits],
) -> int:
    """Calls `work` on any thread, writes what it returns, and gives the exit status."""
    if args.frame_rate is None and (model := _audio.model(args)):
        args.frame_rate = model.frame_rate
    frame_rate = args.frame_rate or _FRAME_RATE
    if args.frame_rate is None and args.format in ("ctm", "tsv", *_SUBTITLES):
        _report.say(f"Times assume {_FRAME_RATE:g} frames a second; see --frame-rate.")
    items: Iterable[Item | Failure] = _items.read(args, decoder)
    if getattr(args, "text", None) is not None:
        items = _only_item(items, "--text is for one; pass --id, or use --refs")
    elif args.format in _SUBTITLES and not _output.is_folder(args.output):
        items = _only_item(
            items, "subtitles are for one; pass --output FOLDER/ or --id"
        )

    def attempt(
        item: Item | Failure,
    ) -> tuple[Outcome | Hits, str, list[str]] | Failure:
        if isinstance(item, Failure):
            return item
        try:
            with _report.warnings_held() as warnings:
                outcome = work(item)
        except _report.MISTAKES as error:
            return _items.failure(item, error, decoder)
        return outcome, outcome.format(args, item.id, frame_rate), warnings

    picture = _plots.EmissionsPlot(decoder, args.frame_rate) if args.plot else None
    suffix, inputs = _SUFFIXES[args.format], _flags.input_files(args)
    total = failed = 0
    with contextlib.ExitStack() as stack:
        write = stack.enter_context(_output.open_writer(args.output, suffix, inputs))
        if args.format == "ctm" and not _output.is_folder(args.output):
            write = stack.enter_context(_output.in_sorted_order(write))  # For sclite.
        show_progress = stack.enter_context(_report.progress(title))
        for item, result in _threads.map_in_order(attempt, items, args.threads):
            total += 1
            if isinstance(result, Failure):
                failed += 1
                _report.error(result.message)
                continue
            assert isinstance(item, Item)
            outcome, text, warnings = result
            write(item.id, text)
            for warning in warnings:
                _report.warn(f"{item.origin}: {warning}")
            if outcome.error:
                failed += 1
                _report.error(outcome.error)
            if picture:
                picture.add(
                    item.id, item.emissions, outcome.spans, outcome.alternatives
                )
            show_progress(item.progress)
    if picture:
        picture.save(args.plot)
    if not total:
        raise ValueError("there are no emissions")
    if failed and total > 1:
        _report.say(f"{failed:,} of {total:,} items failed.")
    return int(failed > 0)
