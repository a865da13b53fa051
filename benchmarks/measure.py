"""Timing, memory and tables for the benchmarks."""

import concurrent.futures
import ctypes
import math
import multiprocessing
import pathlib
import re
import time
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

_Result = TypeVar("_Result")


def best_times(
    calls: Sequence[Callable[[], object]], rounds: int = 5, seconds: float = 0.2
) -> list[float]:
    """Returns each call's shortest wall time.

    The calls take turns, so that a slow spell of the machine meets them all. In each
    of its turns a call is repeated for `seconds`.
    """
    best = [math.inf] * len(calls)
    for _ in range(rounds):
        for index, call in enumerate(calls):
            deadline = time.perf_counter() + seconds
            while True:
                start = time.perf_counter()
                call()
                end = time.perf_counter()
                best[index] = min(best[index], end - start)
                if end >= deadline:
                    break
    return best


def in_new_process(function: Callable[..., _Result], *arguments: object) -> _Result:
    """For a clean heap, and because TensorFlow fixes its thread count once."""
    context = multiprocessing.get_context("spawn")
    with concurrent.futures.ProcessPoolExecutor(1, context) as pool:
        return pool.submit(function, *arguments).result()


def _status_megabytes(field: str) -> float:
    status = pathlib.Path("/proc/self/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6


def peak_megabytes() -> float:
    """Returns the process's peak resident memory since the last `added_megabytes`."""
    return _status_megabytes("VmHWM")


def added_megabytes(call: Callable[[], object]) -> float:
    """Returns how far the call raises the process's resident memory, at its peak."""
    ctypes.CDLL(None).malloc_trim(0)  # Or the call would reuse freed memory unseen.
    pathlib.Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = _status_megabytes("VmRSS")
    call()
    return peak_megabytes() - before


def print_table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    """Prints Markdown, a row at a time, as the rows may take minutes."""
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header)):
        print("|", " | ".join(row), "|")
    for cells in rows:
        print("|", " | ".join(map(str, cells)), "|", flush=True)
