"""What the commands share: items in, through the threads, results out."""

import argparse
import contextlib
import importlib.util
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence

from tensorflow_addons_like import ctc
from tensorflow_addons_like.cli import (
    _flags,
    _items,
    _output,
    _plots,
    _report,
    _resume,
    _store,
    _threads,
)
from tensorflow_addons_like.cli._channels import Hits, Outcome
from tensorflow_addons_like.cli._items import Failure, Recording, Source
from tensorflow_addons_like.cli._job import Job, Keeper, Result, Task
from tensorflow_addons_like.ctc.io import Item

_SUFFIXES = {
    "text": ".txt",
    "jsonl": ".jsonl",
    "ctm": ".ctm",
    "srt": ".srt",
    "vtt": ".vtt",
    "textgrid": ".TextGrid",
    "tsv": ".tsv",
}
_TRANSCRIPTS = ("text", "jsonl", "ctm", "srt", "vtt", "textgrid")
_FOR_ONE_ITEM = {
    "srt": "subtitles are",
    "vtt": "subtitles are",
    "textgrid": "a TextGrid is",
}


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
    group.add_argument(
        "--resume",
        action="store_true",
        help="pass over the items that an earlier run to this --output finished",
    )
    parser.add_argument_group("cluster").add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="send the items to this Dask cluster, such as tcp://host:8786",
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
    by_suffix = {_SUFFIXES[name].lower(): name for name in args.formats}
    suffix = os.path.splitext((args.output or "").lower().removesuffix(".gz"))[1]
    default = "jsonl" if args.characters else args.default_format
    args.format = args.format or by_suffix.get(suffix, default)
    if args.characters and args.format != "jsonl":
        raise ValueError(f"--characters needs the format jsonl, not {args.format}")
    if args.output not in (None, "-") and not _output.is_folder(args.output):
        _output.check_file(args.output, _flags.input_files(args))
    if args.plot is not None:
        _plots.check(args.plot, _flags.input_files(args))
    _resume.check_arguments(args)
    if args.scheduler is not None:
        if not args.scheduler.strip():
            raise ValueError("--scheduler needs an address, such as tcp://host:8786")
        if importlib.util.find_spec("distributed") is None:
            raise ValueError(
                "--scheduler needs the extra named cluster: pip install distributed"
            )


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
    if args.format in _FOR_ONE_ITEM and not _output.is_folder(args.output):
        why = f"{_FOR_ONE_ITEM[args.format]} for one; pass --output FOLDER/ or --id"
        return _only_item(sources, why)
    return sources


def _on_threads(
    job: Job, tasks: Iterable[Task], keep: Keeper
) -> Iterator[tuple[Source, Result | Failure]]:
    """The model runs on this thread, since PyTorch has threads of its own."""

    def finish(heard: tuple[Source, Item | Failure]) -> Result | Failure:
        source, item = heard
        assert not isinstance(source, Failure)
        return keep(source, job(item))

    for is_new, run in itertools.groupby(tasks, lambda task: task[1] is None):
        if is_new:
            heard = ((source, job.hear(source)) for source, _ in run)
            results = _threads.map_in_order(finish, heard, job.args.threads)
            yield from ((source, result) for (source, _), result in results)
        else:  # These wait for no model.
            yield from ((source, result) for source, result in run if result)


def _results(
    job: Job, tasks: Iterable[Task], keep: Keeper
) -> contextlib.AbstractContextManager[Iterator[tuple[Source, Result | Failure]]]:
    if job.args.scheduler is None:
        return contextlib.nullcontext(_on_threads(job, tasks, keep))
    from tensorflow_addons_like.cli import _cluster

    return _cluster.results(job, tasks, keep)


def run(
    args: argparse.Namespace,
    decoder: ctc.Decoder,
    title: str,
    work: Callable[[Item], Outcome | Hits],
    note: Callable[[str, dict[str, str] | None], None] = lambda id, texts: None,
    lines: Callable[[str], object] = lambda id: None,
) -> int:
    """Writes what `work` returns for each item, and gives the exit status.

    `work` runs on any thread or machine. Whatever is added up over the items belongs
    in `note`, which is given each id and its outcome's texts, here and in order.
    `lines` gives what `work` looks up by an id, for --resume to tell if that changed.
    """
    sources = _sources(args, decoder)
    picture = _plots.EmissionsPlot(decoder) if args.plot else None
    total = failed = 0
    with (
        _store.open_store(args, _SUFFIXES[args.format], lines) as store,
        _results(Job(args, decoder, work), map(store.task, sources), store.keep) as run,
        _report.progress(title) as show_progress,
    ):
        for source, result in run:
            total += 1
            store.append(source, result)
            if isinstance(result, Failure):
                failed += 1
                _report.error(result.message)
                continue
            assert isinstance(source, Item | Recording)
            note(source.id, result.texts)
            for warning in result.warnings:
                _report.warn(warning)
            if result.error:
                failed += 1
                _report.error(result.error)
            if picture and (item := result.item) and (outcome := result.outcome):
                picture.add(item, outcome.spans, outcome.alternatives)
            show_progress(source.progress)
    if picture:
        picture.save(args.plot)
    if not total:
        raise ValueError("there are no emissions")
    if failed and total > 1:
        _report.say(f"{failed:,} of {total:,} items failed.")
    return int(failed > 0)
