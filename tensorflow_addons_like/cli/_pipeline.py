"""What the commands share: items in, through the threads, results out."""

import argparse
import contextlib
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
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
from tensorflow_addons_like.cli._channels import Hits, Outcome
from tensorflow_addons_like.cli._items import Failure, Recording, Source
from tensorflow_addons_like.ctc.io import Item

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


class Result(NamedTuple):
    """All that the main process learns of an item, which may be done far away."""

    text: str | None  # None if the work failed.
    warnings: list[str]
    error: str | None
    texts: dict[str, str] | None = None
    # These are large, and only there for --plot and --save-emissions.
    item: Item | None = None
    outcome: Outcome | Hits | None = None


class Job(NamedTuple):
    """What is done for one item. It can be pickled, and changes no shared state."""

    args: argparse.Namespace
    decoder: ctc.Decoder
    work: Callable[[Item], Outcome | Hits]

    def hear(self, source: Source) -> Item | Failure:
        return _items.hear(self.args, source)

    def __call__(self, item: Item | Failure) -> Result | Failure:
        if isinstance(item, Failure):
            return item
        args = self.args
        kept = item if args.plot or args.save_emissions else None
        try:
            with _report.warnings_held() as held:
                outcome = self.work(item)
        except _report.MISTAKES as error:
            message = _items.failure(item, error, self.decoder).message
            return Result(None, [], message, item=kept)
        return Result(
            outcome.format(args, item),
            [f"{item.origin}: {warning}" for warning in held],
            outcome.error,
            outcome.texts,
            kept,
            outcome if args.plot else None,
        )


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
        help="the model's frames a second (default: that of the saved emissions, the "
        "model or the decoder)",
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


def _only_item(sources: Iterable[Source], why: str) -> list[Source]:
    found: list[Source] = []
    count = 0
    for source in sources:
        found.append(source)
        count += not isinstance(source, Failure)
        if count > 1:
            raise ValueError(f"there are several items, but {why}")
    return found


def _sources(args: argparse.Namespace, decoder: ctc.Decoder) -> Iterable[Source]:
    sources = _items.find(args, decoder)
    if getattr(args, "text", None) is not None:
        return _only_item(sources, "--text is for one; pass --id, or use --refs")
    if args.format in _SUBTITLES and not _output.is_folder(args.output):
        return _only_item(
            sources, "subtitles are for one; pass --output FOLDER/ or --id"
        )
    return sources


def _on_threads(
    job: Job, sources: Iterable[Source]
) -> Iterator[tuple[Source, Result | Failure]]:
    """The model runs on this thread, since PyTorch has threads of its own."""
    for is_bad, run in itertools.groupby(sources, lambda x: isinstance(x, Failure)):
        threads = 1 if is_bad else job.args.threads  # So they wait for no model.
        heard = ((source, job.hear(source)) for source in run)
        results = _threads.map_in_order(lambda x: job(x[1]), heard, threads)
        yield from ((source, result) for (source, _), result in results)


def run(
    args: argparse.Namespace,
    decoder: ctc.Decoder,
    title: str,
    work: Callable[[Item], Outcome | Hits],
    note: Callable[[str, dict[str, str] | None], None] = lambda id, texts: None,
) -> int:
    """Writes what `work` returns for each item, and gives the exit status.

    `work` runs on any thread or machine. Whatever is added up over the items belongs
    in `note`, which is given each id and its outcome's texts, here and in order.
    """
    sources = _sources(args, decoder)
    picture = _plots.EmissionsPlot(decoder) if args.plot else None
    suffix, inputs = _SUFFIXES[args.format], _flags.input_files(args)
    total = failed = 0
    with contextlib.ExitStack() as stack:
        write = stack.enter_context(_output.open_writer(args.output, suffix, inputs))
        if args.format == "ctm" and not _output.is_folder(args.output):
            write = stack.enter_context(_output.in_sorted_order(write))  # For sclite.
        save = stack.enter_context(_audio.saver(args.save_emissions))
        show_progress = stack.enter_context(_report.progress(title))
        for source, result in _on_threads(Job(args, decoder, work), sources):
            total += 1
            if isinstance(result, Failure):
                failed += 1
                _report.error(result.message)
                continue
            assert isinstance(source, Item | Recording)
            item, outcome = result.item, result.outcome
            if item:
                save(item)
            if result.text is not None:
                write(source.id, result.text)
            note(source.id, result.texts)
            for warning in result.warnings:
                _report.warn(warning)
            if result.error:
                failed += 1
                _report.error(result.error)
            if picture and item and outcome:
                picture.add(item, outcome.spans, outcome.alternatives)
            show_progress(source.progress)
    if picture:
        picture.save(args.plot)
    if not total:
        raise ValueError("there are no emissions")
    if failed and total > 1:
        _report.say(f"{failed:,} of {total:,} items failed.")
    return int(failed > 0)
