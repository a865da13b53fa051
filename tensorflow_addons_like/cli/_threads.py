"""Works on several items at once, in threads that Ctrl-C does not wait for."""

import collections
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import TypeVar

_In = TypeVar("_In")
_Out = TypeVar("_Out")


def map_in_order(
    function: Callable[[_In], _Out], inputs: Iterable[_In], threads: int
) -> Iterator[tuple[_In, _Out]]:
    """Reads only a little ahead, so that memory does not grow with the inputs."""
    if threads == 1:
        yield from ((value, function(value)) for value in inputs)
        return
    jobs: queue.SimpleQueue[tuple[_In, Future[_Out]] | None] = queue.SimpleQueue()

    def work() -> None:
        for value, future in iter(jobs.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(function(value))
                except BaseException as error:
                    future.set_exception(error)

    pending: collections.deque[tuple[_In, Future[_Out]]] = collections.deque()
    started = 0
    try:
        for value in inputs:
            # Python would wait at exit for the threads of a ThreadPoolExecutor.
            if started < threads:
                threading.Thread(target=work, daemon=True).start()
                started += 1
            pending.append((value, Future()))
            jobs.put(pending[-1])
            while pending and (len(pending) > 2 * threads or pending[0][1].done()):
                first, future = pending.popleft()
                yield first, future.result()
        yield from ((value, future.result()) for value, future in pending)
    finally:
        for _, future in pending:
            future.cancel()
        for _ in range(started):
            jobs.put(None)
