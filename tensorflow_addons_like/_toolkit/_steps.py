"""Runs a compiler or a linker, unless its output is up to date.

Beside each output is a record of the files that went into it, with their digests.
Contents decide, not dates, so a checkout or a copy causes no build and hides none.
"""

import contextlib
import dataclasses
import fcntl
import hashlib
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

Digests = dict[str, str | None]


def _digest(path: str) -> str | None:
    try:
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()
    except OSError:
        return None


def changed_file(digests: Digests) -> str | None:
    return next((path for path, old in digests.items() if _digest(path) != old), None)


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[int]:
    """Waits until no other process builds in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            yield lock.fileno()
        finally:  # A compiler cache's server, or a forked worker, may have it open.
            fcntl.flock(lock, fcntl.LOCK_UN)


def run_tool(command: list[str], lock: int, verbose: bool = False) -> str:
    """Returns its output. Warnings are shown, and a failure raises RuntimeError."""
    if verbose:
        print(shlex.join(command), file=sys.stderr)
    # The tool shares the lock, so that it stays held if only Python is killed.
    result = subprocess.run(command, capture_output=True, pass_fds=[lock])
    said = result.stderr.decode(errors="replace")
    if result.returncode != 0:
        raise RuntimeError(
            f"This command failed with status {result.returncode}:\n"
            f"{shlex.join(command)}\n\n{said}"
        )
    print(said, end="", file=sys.stderr)
    return os.fsdecode(result.stdout)


@dataclasses.dataclass(frozen=True)
class Step:
    """`inputs` tells, from what the command printed, which files it read."""

    command: list[str]
    output: Path
    inputs: Callable[[str], Iterable[str]]

    def update(self, lock: int, verbose: bool = False) -> Digests:
        """Returns the digests of the inputs and the output."""
        record = Path(f"{self.output}.json")
        with contextlib.suppress(OSError, ValueError):
            recorded: Digests = json.loads(record.read_text())
            if not changed_file(recorded):
                return recorded
        digests: Digests = {}
        while True:
            # Another process may have the old output loaded, so it is not overwritten.
            self.output.unlink(missing_ok=True)
            record.write_text("")
            started = record.stat().st_ctime_ns
            before = digests
            printed = run_tool(self.command, lock, verbose)
            digests = {path: _digest(path) for path in self.inputs(printed)}
            # A file that was saved meanwhile may have been read before that.
            if all(
                before.get(path) == digest or os.stat(path).st_ctime_ns <= started
                for path, digest in digests.items()
            ):
                break
        digests[str(self.output)] = _digest(str(self.output))
        record.write_text(json.dumps(digests))
        return digests
