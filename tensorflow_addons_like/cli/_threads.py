"""Works on several items at once, in threads that Ctrl-C does not wait for."""

import collections
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

_In = TypeVar("_In")
_Out = TypeVar("_Out")


def usable_cores() -> int:
    """Those that the process is bound to, where the system can tell."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_in_order(
    function: Callable[[_In], _Out], inputs: Iterable[_In], threads: int
) -> Iterator[tuple[_In, _Out]]:
    """Reads only a little ahead, so that memory does not grow with the inputs."""
    if threads == 1:
        yield from ((value, function(value)) for value in inputs)
        return
    # No daemons: PyTorch aborts if a thread is in it while Python shuts down.
    pool = ThreadPoolExecutor(threads, thread_name_prefix="tfal")
    pending: collections.deque[tuple[_In, Future[_Out]]] = collections.deque()
    try:
        for value in inputs:
            pending.append((value, pool.submit(function, value)))
            while pending and (len(pending) > 2 * threads or pending[0][1].done()):
                first, future = pending.popleft()
                yield first, future.result()
        yield from ((value, future.result()) for value, future in pending)
    except BaseException:
        pool.shutdown(wait=False, cancel_futures=True)
        raise
    pool.shutdown()
