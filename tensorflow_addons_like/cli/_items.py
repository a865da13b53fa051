"""The items that the flags name, and what is said when they do not fit the labels."""

import argparse
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tensorflow_addons_like import ctc, huggingface
from tensorflow_addons_like.cli import _audio, _channels, _flags, _frames, _report

_FRAMES_TO_JUDGE = 1000
_TIMED_FORMATS = ("ctm", "srt", "vtt", "textgrid", "tsv")


class Failure(NamedTuple):
    message: str


class Recording(NamedTuple):
    """An item on which the model has yet to run."""

    id: str
    origin: str  # Its path.
    progress: float


Source = ctc.io.Item | Recording | Failure


def failure(item: ctc.io.Item, error: BaseException, decoder: ctc.Decoder) -> Failure:
    message = f"{item.origin}: {_report.describe(error)}"
    labels = decoder.labels
    missing = (_frames.class_count(item.emissions) or 0) - len(labels)
    if missing in (1, 2) and "classes, but" in message:
        if missing == 1 and "" in (labels[0], labels[-1]):  # They have their blank.
            message = message.rpartition("; ")[0]
            message += "; if the last is a space, as in PaddleOCR, pass --add-space"
        else:
            message += "; see --add-blank and --add-space"
    return Failure(message)


def _check_blank(item: ctc.io.Item, decoder: ctc.Decoder) -> None:
    """In fairseq's labels, for one, the blank is <s> although there is a <pad>."""
    labels, blank = decoder.labels, decoder.options["blank"]
    if _frames.class_count(item.emissions) not in (None, len(labels)):
        return
    first = _channels.emissions(item)[item.channels[0]]
    best = _frames.best_classes(first, _FRAMES_TO_JUDGE)
    if not len(best) or best.min() < 0 or best.max() >= len(labels):
        return
    counts = np.bincount(best, minlength=len(labels))
    top = int(counts.argmax())
    is_mark = re.fullmatch(r"<(?!space).+>|\[.+\]", labels[top])
    if is_mark and 3 * counts[top] > len(best) and counts[top] > 10 * counts[blank]:
        _report.warn(
            f"{item.origin}: {labels[top]} fills the frames, and the blank "
            f"{labels[blank]!r} does not; if {labels[top]} is the blank, pass "
            f"--blank {top}"
        )


def _unheard(path: str, error: BaseException) -> Failure:
    return Failure(f"{path}: {_report.describe(error).removeprefix(f'{path}: ')}")


def _frame_rate(
    args: argparse.Namespace, decoder: ctc.Decoder, item: ctc.io.Item
) -> float | None:
    """The first that is known: the flag's, the item's, the model's, the decoder's."""
    rate: float | None = getattr(args, "frame_rate", None) or item.frame_rate
    format = getattr(args, "format", None)
    if rate is not None or format is None or (format == "text" and not args.plot):
        return rate
    if args.model is not None:
        return _audio.frame_rate(args)
    if decoder.frame_rate is None and format in _TIMED_FORMATS:
        raise ValueError(
            f"{item.origin}: the format {format} has seconds, but the model's frames a "
            "second are not known; pass --frame-rate, such as 12.5, 25 or 50"
        )
    return decoder.frame_rate


def _as_asked(
    args: argparse.Namespace, decoder: ctc.Decoder, item: ctc.io.Item
) -> ctc.io.Item:
    """Settles the channels and the frame rate of saved emissions."""
    if _audio.is_mixed(args):
        item = _channels.merged(item, decoder)
    id, emissions, origin, progress, _, channels = item
    rate = _frame_rate(args, decoder, item)
    return ctc.io.Item(id, emissions, origin, progress, rate, channels)


def find(args: argparse.Namespace, decoder: ctc.Decoder) -> Iterator[Source]:
    """Yields the items, with a Failure for each bad one. Runs no model.

    A recording waits until those after it are checked, so that bad ones come first.
    """
    failures: list[Failure] = []
    waiting: list[Recording] = []
    unheard = np.empty((0, len(decoder.labels)), np.float32)
    items = ctc.io.read_emissions(
        args.emissions,
        labels=decoder.labels,
        model=None if args.model is None else lambda path: unheard,
        ids=args.id,
        skip=_flags.other_files(args),
        mmap=args.mmap,
        on_error=lambda error: failures.append(Failure(_report.describe(error))),
    )
    for number, item in enumerate(items):
        yield from failures
        failures.clear()
        if item.emissions is unheard:
            try:
                huggingface.AcousticModel.check(item.origin)
                waiting.append(Recording(item.id, item.origin, item.progress))
            except ImportError as error:
                raise ValueError(str(error)) from None
            except _report.MISTAKES as error:
                failures.append(_unheard(item.origin, error))
            continue
        if number == 0:
            _check_blank(item, decoder)
        item = _as_asked(args, decoder, item)
        yield from waiting
        waiting.clear()
        yield item
    yield from failures
    yield from waiting


def hear(args: argparse.Namespace, source: Source) -> ctc.io.Item | Failure:
    """Runs the model, if `source` is a recording. A model that does not load raises."""
    if not isinstance(source, Recording):
        return source
    model = _audio.model(args)
    try:
        emissions, channels = _audio.hear(args, model, source.origin)
    except _report.MISTAKES as error:
        return _unheard(source.origin, error)
    rate = getattr(args, "frame_rate", None) or model.frame_rate
    id, origin, progress = source
    return ctc.io.Item(id, emissions, origin, progress, rate, channels)


def read(
    args: argparse.Namespace, decoder: ctc.Decoder
) -> Iterator[ctc.io.Item | Failure]:
    """Finds, hears and saves the items, all on this thread."""
    with _audio.saver(args.save_emissions) as save:
        for source in find(args, decoder):
            if isinstance(item := hear(args, source), ctc.io.Item):
                save(item)
            yield item


class References:
    """The texts of --refs, of which it notes those that no item asks for."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._texts = ctc.io.read_references(path)
        self._unused = set(self._texts)

    def __getitem__(self, id: str) -> str:
        if (key := self._texts.match(id)) is None:
            example = next(iter(self._texts))[:40]
            raise ValueError(
                f"no line of {self._path} has the id {id!r}; one has {example!r}"
            )
        return self._texts[key]

    def note_use(self, id: str) -> None:
        self._unused.discard(self._texts.match(id))

    def warn_of_unused(self) -> None:
        _warn_of_unused(self._path, self._unused)


class ItemHotwords:
    """The lists of --item-hotwords, of which it notes those that no item asks for."""

    def __init__(self, paths: list[str], decoder: ctc.Decoder) -> None:
        read = ctc.io.read_item_hotwords
        self._files = {path: read(path, labels=decoder.labels) for path in paths}
        self._unused = {path: set(lists) for path, lists in self._files.items()}
        self._example: str | None = None

    def __getitem__(self, id: str) -> dict[str | ctc.Hotword, float | None] | None:
        hotwords = {}
        for lists in self._files.values():
            if (key := lists.match(id)) is not None:
                hotwords.update(lists[key])
        return hotwords or None

    def note_use(self, id: str) -> None:
        self._example = min(self._example or id, id)
        for path, lists in self._files.items():
            self._unused[path].discard(lists.match(id))

    def check_use(self, *, saw_all: bool) -> int:
        """Says which ids no item had, and returns the exit status."""
        status = 0
        for path, ids in self._unused.items():
            if ids and self._example and len(ids) == len(self._files[path]):
                status |= report_no_match(path, min(ids), self._example, saw_all)
            elif saw_all:
                _warn_of_unused(path, ids)
        return status


def report_no_match(path: str, own_id: str, item_id: str, saw_all: bool) -> int:
    """A file that served no item fails the run, unless items were left out."""
    (_report.error if saw_all else _report.warn)(
        f"{path}: no id is an item's, so the file had no effect; it has ids such as "
        f"{own_id[:40]!r}, and the items such as {item_id!r}"
    )
    return int(saw_all)


def _warn_of_unused(path: str, ids: set[str]) -> None:
    if ids:
        count = _report.count(len(ids), "id")
        _report.warn(f"{path}: no emissions for {count}, such as {min(ids)!r}")
