"""Timing, memory and tables for the benchmarks."""

import ctypes
import math
import pathlib
import re
import time
from collections.abc import Callable, Iterable, Sequence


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
            while (start := time.perf_counter()) < deadline:
                call()
                best[index] = min(best[index], time.perf_counter() - start)
    return best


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
