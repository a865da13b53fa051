"""A worker's part in --scheduler: one item in, and all that is to be said of it out."""

import contextlib
import os
import tempfile
import threading
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from tensorflow_addons_like.cli import _audio, _report
from tensorflow_addons_like.cli._items import Failure, Recording
from tensorflow_addons_like.cli._job import Job, Result
from tensorflow_addons_like.ctc.io import Item

_loading = threading.Lock()
_thread = threading.local()
_show_elsewhere = warnings.showwarning


class Place(NamedTuple):
    """Tells a worker whether it sees the same file as the main process."""

    path: str
    size: int
    modified: int

    @classmethod
    def of(cls, path: str) -> "Place | None":
        """None for a pipe, or for a file that cannot be read."""
        if path == "-" or not os.path.isfile(path) or not os.access(path, os.R_OK):
            return None
        status = os.stat(path)
        return cls(os.path.realpath(path), status.st_size, status.st_mtime_ns)


class Request(NamedTuple):
    source: Item | Recording
    sound: Place | bytes | None


class Reply(NamedTuple):
    result: Result | Failure
    of_sound: list[str]  # Warnings, which name their file themselves.
    # Python's warnings with their file and line, by which it shows a repeat only once.
    raised: list[tuple[str, str, int]]


def _show(message: Any, category: Any, filename: str, lineno: int, *rest: Any) -> None:
    if (raised := getattr(_thread, "raised", None)) is None:
        return _show_elsewhere(message, category, filename, lineno, *rest)
    raised.append((str(message), filename, lineno))
    _report.warn(message)


def _take_warnings() -> None:
    """Those of other users' tasks go where they went."""
    global _show_elsewhere
    if warnings.showwarning is not _show:
        _show_elsewhere, warnings.showwarning = warnings.showwarning, _show  # type: ignore[assignment]
        package = __name__.partition(".")[0]
        warnings.filterwarnings("always", category=UserWarning, module=package)


@contextlib.contextmanager
def _as_file(sound: Place | bytes, origin: str, scratch: str) -> Iterator[str]:
    if isinstance(sound, Place):
        yield sound.path
        return
    suffix = os.path.splitext(origin)[1]  # Some kinds of sound are known only by it.
    with tempfile.NamedTemporaryFile(suffix=suffix, dir=scratch) as file:
        file.write(sound)
        file.flush()
        yield file.name


def _hear(job: Job, source: Recording, path: str) -> tuple[Item | Failure, list[str]]:
    """Messages get the name by which the user knows the file."""
    with _report.warnings_held() as held:
        item = job.hear(Recording(source.id, path, source.progress))
    said = [message.replace(path, source.origin) for message in held]
    if isinstance(item, Failure):
        return Failure(item.message.replace(path, source.origin)), said
    return Item(item.id, item.emissions, source.origin, *item[3:]), said


def answer(job: Job, request: Request, scratch: str) -> Reply | None:
    """None asks for the file's bytes. A model that does not load raises."""
    source, sound = request
    if isinstance(sound, Place) and Place.of(sound.path) != sound:
        return None
    with _loading:
        if isinstance(source, Recording):
            job.args.threads = 1  # Each of the worker's threads has an item of its own.
            _audio.model(job.args)
        _take_warnings()
    raised = _thread.raised = []
    try:
        if isinstance(source, Item):
            return Reply(job(source), [], raised)
        assert sound is not None
        with _as_file(sound, source.origin, scratch) as path:
            item, said = _hear(job, source, path)
        raised.clear()
        return Reply(job(item), said, raised)
    finally:
        _thread.raised = None
