"""Makes many calls in one host, bad ones among them, and fails if memory grows."""

import argparse
import ctypes
import functools
import gc
import itertools
import mmap
import sys
from typing import NamedTuple

from tests.support import hosts
from tools.hosts import soak_calls

_CHECKPOINTS = 10
# Under the smallest block that could leak, once a call in twenty.
_ALLOWED_BYTES_PER_CALL = 1.5
# For pools that fill at no fixed time, such as the decoder's search for each thread.
_ALLOWED_BYTES = 256 << 10


class _MallocInfo(ctypes.Structure):
    _fields_ = (("counts", ctypes.c_size_t * 10),)


def _empty_bounded_caches() -> None:
    """Those of words take longer to fill than a soak lasts, and that is no leak."""
    kind = type(functools.lru_cache(len))
    for cache in gc.get_objects():
        if type(cache) is kind and cache.cache_info().maxsize is not None:
            cache.cache_clear()


def bytes_in_use() -> int:
    """What malloc has handed out, which shows a leak long before resident memory."""
    _empty_bounded_caches()
    gc.collect()
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = _MallocInfo
    counts = mallinfo2().counts
    mapped, from_arenas, python_block = counts[4], counts[7], 16
    return int(mapped + from_arenas + python_block * sys.getallocatedblocks())


def resident_bytes() -> int:
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * mmap.PAGESIZE


class Reading(NamedTuple):
    calls: int
    in_use: int
    resident: int


def soak(host: hosts.Host, count: int, with_bad: bool) -> list[Reading]:
    """Returns readings at even intervals."""
    calls, step = soak_calls.endless(host, with_bad), count // _CHECKPOINTS
    readings = []
    for checkpoint in range(1, _CHECKPOINTS + 1):
        for call in itertools.islice(calls, step):
            call()
        readings.append(Reading(checkpoint * step, bytes_in_use(), resident_bytes()))
    return readings


def is_flat(readings: list[Reading], host: hosts.Host, with_bad: bool) -> bool:
    """Skips the warm-up, and takes the least of three readings: pools come and go."""
    early, late = readings[2:5], readings[-3:]
    growth = min(r.in_use for r in late) - min(r.in_use for r in early)
    per_call = _ALLOWED_BYTES_PER_CALL
    per_call += with_bad * soak_calls.BAD_SHARE * host.bytes_kept_per_failure
    return growth <= _ALLOWED_BYTES + per_call * (late[0].calls - early[0].calls)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("host", choices=hosts.HOSTS)
    parser.add_argument("--calls", type=int, default=100_000)
    parser.add_argument("--good-only", action="store_true", help="make no bad calls")
    arguments = parser.parse_args()
    host, with_bad = hosts.HOSTS[arguments.host](), not arguments.good_only
    readings = soak(host, arguments.calls, with_bad)
    print("   calls  in use, MB  resident, MB")
    for calls, in_use, resident in readings:
        print(f"{calls:8,} {in_use / 1e6:11.3f} {resident / 1e6:13.1f}")
    if not is_flat(readings, host, with_bad):
        sys.exit("Memory grows.")
    if with_bad and host.bytes_kept_per_failure:
        print("Memory grows by no more than the framework keeps of any op that fails.")
    else:
        print("Memory is flat.")


if __name__ == "__main__":
    main()
