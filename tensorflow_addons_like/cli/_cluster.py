"""`--scheduler`: hands the items to a Dask cluster, and gives the results in order."""

import collections
import contextlib
import dataclasses
import functools
import os
import queue
import sys
import time
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import distributed

from tensorflow_addons_like.cli import _connection, _report, _worker
from tensorflow_addons_like.cli._items import Failure, Recording, Source
from tensorflow_addons_like.cli._job import Job, Keeper, Result, Task
from tensorflow_addons_like.ctc.io import Item

# For each thread of the cluster: one item at work, and one on its way.
_IN_FLIGHT = 2
# Texts are small, so many may wait for a long recording before them.
_IN_LINE = 256
_SECONDS_BETWEEN_COUNTS = 1


@dataclasses.dataclass
class _Entry:
    source: Source
    result: Result | Failure | None
    sound: _worker.Place | bytes | None = None
    reply: _worker.Reply | None = None
    is_alone: bool = False


class _Dispatcher:
    def __init__(self, connection: _connection.Connection, keep: Keeper) -> None:
        self._connection, self._keep = connection, keep
        self._line: collections.deque[_Entry] = collections.deque()
        self._running: dict[Any, _Entry] = {}
        self._finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        # When a worker dies, the scheduler blames all the items that it had.
        self._suspects: collections.deque[_Entry] = collections.deque()
        self._large = 0  # Results in line that hold emissions.
        self._threads: int | None = None
        self._next_count = 0.0
        self._shown: dict[str, dict[Any, Any]] = collections.defaultdict(dict)

    def results(
        self, tasks: Iterator[Task]
    ) -> Iterator[tuple[Source, Result | Failure]]:
        while True:
            while self._line and self._line[0].result is not None:
                entry = self._line.popleft()
                yield entry.source, self._tell(entry)
            if self._suspects and not self._running:
                self._send(self._suspects.popleft())
            elif self._has_room() and (task := next(tasks, None)):
                self._line.append(entry := _Entry(*task))
                if entry.result is None:
                    self._send(entry)
            elif self._line:
                with contextlib.suppress(queue.Empty):
                    self._receive(self._finished.get(timeout=_SECONDS_BETWEEN_COUNTS))
            else:
                return

    def _has_room(self) -> bool:
        if time.monotonic() >= self._next_count:
            before, self._threads = self._threads, self._connection.count_threads()
            self._next_count = time.monotonic() + _SECONDS_BETWEEN_COUNTS
            if before is None and not self._threads:
                _report.say("The cluster has no workers yet; waiting for one.")
            elif before and not self._threads:
                _report.say("The cluster has no workers left; waiting for one.")
        threads = self._threads or 1
        return (
            not self._suspects
            and not next((x.is_alone for x in self._running.values()), False)
            and len(self._running) + self._large < _IN_FLIGHT * threads
            and len(self._line) < _IN_LINE * threads
        )

    def _send(self, entry: _Entry, *, as_bytes: bool = False) -> None:
        source = entry.source
        assert not isinstance(source, Failure)
        if isinstance(source, Recording) and not isinstance(entry.sound, bytes):
            path = source.origin
            try:
                entry.sound = (None if as_bytes else _worker.Place.of(path)) or (
                    sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
                )
            except (OSError, MemoryError) as error:
                cause = _report.describe(error).removeprefix(f"{path}: ")
                return self._finish(entry, Failure(f"{path}: {cause}"))
        future = self._connection.submit(_worker.Request(source, entry.sound))
        self._running[future] = entry
        future.add_done_callback(self._finished.put)

    def _receive(self, future: Any) -> None:
        entry = self._running.pop(future)
        try:
            reply = self._connection.reply(future)
        except distributed.KilledWorker:
            assert not isinstance(entry.source, Failure)
            if entry.is_alone:
                why = "each worker that took it died, perhaps for lack of memory"
                return self._finish(entry, Failure(f"{entry.source.origin}: {why}"))
            entry.is_alone = True
            return self._suspects.append(entry)
        finally:
            future.release()
        if reply is None:
            return self._send(entry, as_bytes=True)
        self._finish(entry, reply.result)
        assert entry.result is not None
        entry.reply = _worker.Reply(entry.result, reply.of_sound, reply.raised)

    def _finish(self, entry: _Entry, result: Result | Failure) -> None:
        source = entry.source
        assert isinstance(source, Item | Recording)
        entry.result = self._keep(source, result)
        # Only the name waits in line.
        entry.source = Recording(source.id, source.origin, source.progress)
        entry.sound = None
        self._large += _is_large(entry.result)

    def _tell(self, entry: _Entry) -> Result | Failure:
        """Leaves the warnings that a run on this machine would give."""
        result = entry.result
        assert result is not None
        self._large -= _is_large(result)
        if entry.reply is None:
            return result
        for warning in entry.reply.of_sound:
            _report.warn(warning)
        if isinstance(result, Failure):
            return result
        assert isinstance(entry.source, Recording)
        left = list(result.warnings)
        for text, file, line in entry.reply.raised:
            told = f"{entry.source.origin}: {text}"
            if self._is_repeat(text, file, line) and told in left:
                left.remove(told)
        return result.with_warnings(left)

    def _is_repeat(self, text: str, file: str, line: int) -> bool:
        with _report.warnings_held() as shown:
            registry = self._shown[os.path.basename(file)]  # Folders differ by machine.
            warnings.warn_explicit(text, UserWarning, file, line, registry=registry)
        return not shown


def _is_large(result: Result | Failure) -> bool:
    return isinstance(result, Result) and result.item is not None


@contextlib.contextmanager
def results(
    job: Job, tasks: Iterable[Task], keep: Keeper
) -> Iterator[Iterator[tuple[Source, Result | Failure]]]:
    if job.args.model is not None and os.path.exists(job.args.model):
        job.args.model = os.path.abspath(job.args.model)  # Workers are elsewhere.
    vars(job.args).pop("acoustic_model", None)  # It may have been loaded for its rate.
    answer = functools.partial(_worker.answer, job)
    with _connection.connect(job.args.scheduler, answer) as connection:
        yield _Dispatcher(connection, keep).results(iter(tasks))
