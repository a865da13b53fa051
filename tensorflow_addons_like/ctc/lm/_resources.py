"""What a build may use: memory and a temporary folder."""

import math
import os
import re
import resource
from collections.abc import Iterator

from tensorflow_addons_like.ctc import _checks

_MIN_MEMORY = 1 << 20
_SIZE = re.compile(r"(\d+\.?\d*|\.\d+) *(?:(%)|(?:([kmgt])i?)?b?)", re.I)
# For cgroups of version 2 and 1: the folder, the files of the limit and of the use, and
# the name of the part of that use which the system can take back.
_CGROUP_V2 = "", "memory.max", "memory.current", "inactive_file"
_CGROUP_V1 = (
    "/memory",
    "memory.limit_in_bytes",
    "memory.usage_in_bytes",
    "total_inactive_file",
)


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""


def _field(text: str, name: str) -> int | None:
    """In bytes, from a line such as "VmSize: 12 kB" or "inactive_file 4096"."""
    found = re.search(rf"^{name}:?\s+(\d+)( kB)?", text, re.M)
    return int(found[1]) << (10 if found[2] else 0) if found else None


def _physical_memory() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def _room_in_cgroups(root: str) -> Iterator[int]:
    for line in _read(f"{root}/proc/self/cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        mount, limit_file, use_file, cache = _CGROUP_V1 if controllers else _CGROUP_V2
        # Any ancestor may have the limit, and a container sees its own as the root.
        names = group.rstrip("/").split("/")
        for depth in range(1, len(names) + 1):
            folder = f"{root}/sys/fs/cgroup{mount}{'/'.join(names[:depth])}"
            if (limit := _read(f"{folder}/{limit_file}").strip()).isdigit():
                used = int(_read(f"{folder}/{use_file}") or 0)
                cached = _field(_read(f"{folder}/memory.stat"), cache) or 0
                yield int(limit) - used + cached


def _room_under_limits(root: str) -> Iterator[int]:
    status = _read(f"{root}/proc/self/status")
    for kind, name in (resource.RLIMIT_AS, "VmSize"), (resource.RLIMIT_DATA, "VmData"):
        if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            yield limit - (_field(status, name) or 0)


def free_memory(root: str = "") -> int:
    """How many more bytes this process can take. `root` holds /proc and /sys."""
    available = _field(_read(f"{root}/proc/meminfo"), "MemAvailable")
    system = _physical_memory() // 2 if available is None else available
    return min([system, *_room_in_cgroups(root), *_room_under_limits(root)])


def _parse_size(memory: int | str) -> int:
    if not isinstance(memory, str):
        if isinstance(memory, float) and math.isfinite(memory):
            return int(memory)
        return _checks.integer("memory", memory)
    if not (size := _SIZE.fullmatch(memory.strip())):
        raise ValueError(f"memory must be a size such as 500M or 4G, not {memory!r}")
    number, percent, prefix = size.groups("")
    unit = _physical_memory() / 100 if percent else 1
    if prefix:
        unit = 1024 << 10 * "kmgt".index(prefix.lower())
    return int(min(float(number) * unit, 2**63))


def memory_budget(memory: int | str | None) -> int:
    """In bytes. It is never more than is free, since less only costs some time."""
    if memory is None:
        return max(free_memory() // 2, _MIN_MEMORY)
    if (size := _parse_size(memory)) < _MIN_MEMORY:
        raise ValueError(
            f"memory is {size:,} bytes, but must be at least 1M; "
            "give it a unit, as in 4G"
        )
    return max(min(size, free_memory()), _MIN_MEMORY)


def temporary_folder() -> str:
    """Unlike `tempfile`, this never swaps a TMPDIR that is full for another disk."""
    if folder := os.environ.get("TMPDIR"):
        return os.path.abspath(folder)
    import tempfile  # Slow to import.

    try:
        return tempfile.gettempdir()
    except FileNotFoundError:  # None can be written, but a small build needs none.
        return "/tmp"
