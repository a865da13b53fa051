"""Runs code in another process, which may be starved or killed."""

import ctypes
import os
import pathlib
import resource
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence

MIB = 1 << 20


def _cap_memory(spare: int) -> None:
    """Leaves this process about `spare` bytes to allocate."""
    pages = int(pathlib.Path("/proc/self/statm").read_text().split()[0])
    used = pages * resource.getpagesize()
    hard_limit = resource.getrlimit(resource.RLIMIT_AS)[1]
    malloc = ctypes.CDLL(None).malloc
    malloc.restype = ctypes.c_void_p
    # Uses up what the allocator has kept from earlier tests.
    resource.setrlimit(resource.RLIMIT_AS, (used, hard_limit))
    while malloc(16 << 10):
        pass
    resource.setrlimit(resource.RLIMIT_AS, (used + spare, hard_limit))


def outcome(call: Callable[[], object], spare: int | None = None) -> str:
    """Forks, and describes what `call` returns or raises, or how the child dies."""
    reader, writer = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            uncapped = resource.getrlimit(resource.RLIMIT_AS)
            try:
                if spare is not None:
                    _cap_memory(spare)
                try:
                    result = call()
                finally:
                    resource.setrlimit(resource.RLIMIT_AS, uncapped)
                report = f"returned {result!r}"
            except MemoryError:
                report = "MemoryError"
            except Exception as error:
                report = f"{type(error).__name__}: {error}"
            os.write(writer, report.encode())
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader, encoding="utf-8") as pipe:
        report = pipe.read()
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    if code < 0:
        return signal.Signals(-code).name
    return f"exit status {code}" if code else report


def run_python(
    code: str, *arguments: object, launcher: Sequence[str] = ()
) -> subprocess.CompletedProcess[str]:
    """Runs `code` in a new interpreter, with `sys` and `ctc` imported."""
    prelude = "import sys\nfrom tensorflow_addons_like import ctc\n"
    return subprocess.run(
        [*launcher, sys.executable, "-c", prelude + code, *map(str, arguments)],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
    )
