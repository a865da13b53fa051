"""How many threads are worth starting."""

import os


def usable() -> int:
    """The cores that the process is bound to, where the system can tell."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
