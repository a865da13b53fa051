"""A hidden file of records beside the output, which outlasts a killed run."""

import contextlib
import fcntl
import json
import os
import threading
import zlib
from collections.abc import Iterator
from typing import Any


def _line(record: bytes) -> bytes:
    return b"%08x %s\n" % (zlib.crc32(record), record)


def _record(line: bytes) -> bytes:
    return line.partition(b" ")[2][:-1]


class Journal:
    """Raises BlockingIOError while another process has it open."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._lock = threading.Lock()
        flags = os.O_RDWR | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW
        self._file = os.fdopen(os.open(path, flags, 0o600), "a+b")
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._file.close()
            raise
        except OSError:  # Some network file systems have no locks.
            pass

    def read(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Yields each intact record with its place, and cuts off a half-written one.

        Without the first record, the others mean nothing.
        """
        self._file.seek(place := 0)
        for line in self._file:
            if line == _line(record := _record(line)):
                yield place, json.loads(record)
            elif place == 0 or not line.endswith(b"\n"):
                break
            place += len(line)
        self._file.truncate(place)

    def at(self, place: int) -> Any:
        with self._lock:
            self._file.seek(place)
            return json.loads(_record(self._file.readline()))

    def add(self, record: dict[str, Any]) -> None:
        try:
            with self._lock:
                self._file.write(_line(json.dumps(record).encode()))
                self._file.flush()
        except OSError as error:
            raise OSError(error.errno, error.strerror, self.path) from None

    def clear(self) -> None:
        with self._lock:
            self._file.truncate(0)

    def close(self, *, delete: bool) -> None:
        with self._lock:
            if delete or not os.fstat(self._file.fileno()).st_size:
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(self.path)
            with contextlib.suppress(OSError):  # `add` has told of a full disk.
                self._file.close()
