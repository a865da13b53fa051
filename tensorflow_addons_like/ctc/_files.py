"""Unpacks and packs files. Memory stays bounded, however far one expands."""

import contextlib
import io
import json
import os
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any, BinaryIO

from tensorflow_addons_like.ctc import _native, _progress

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]

# Small enough to stay in the processor's cache on its way to the parser.
_CHUNK_BYTES = 1 << 18
# A download is sometimes compressed a second time by the server.
_MAX_COMPRESSIONS = 2


class _ChunkReader(io.RawIOBase):
    """Chunks as a file. It has no name, so xopen judges it by its contents."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = iter(chunks)
        self._unread = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any, /) -> int:
        if not self._unread:
            self._unread = memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._unread))
        buffer[:size] = self._unread[:size]
        self._unread = self._unread[size:]
        return size


def _as_file(parts: Iterable[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_ChunkReader(parts))


def chunks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: file.read(_CHUNK_BYTES), b"")


def join_until_past(file: IO[bytes], size: int) -> bytes:
    """Reads to the end, but stops at the chunk that makes more than `size` bytes."""
    joined = io.BytesIO()
    for chunk in chunks(file):
        joined.write(chunk)
        if joined.tell() > size:
            break
    return joined.getvalue()


def _counted(file: IO[bytes], show: Callable[[float], object]) -> Iterator[bytes]:
    done = 0
    for chunk in chunks(file):
        yield chunk
        show(done := done + len(chunk))


def _inflated(file: IO[bytes], name: str) -> Iterator[bytes]:
    try:
        with file:
            yield from chunks(file)
    except EOFError:
        raise _native.FormatError(f"{name}: the compressed file is cut short") from None
    except (MemoryError, _native.FormatError):
        raise
    except Exception as error:  # Each decompressor has a class of its own.
        if getattr(error, "errno", None):
            raise
        message = f"{name}: the compressed data is damaged ({error})"
        raise _native.FormatError(message) from None


def _transcoded(file: BinaryIO, encoding: str, name: str) -> Iterator[bytes]:
    try:
        with io.TextIOWrapper(file, encoding, newline="") as text:
            yield from map(str.encode, iter(lambda: text.read(_CHUNK_BYTES), ""))
    except UnicodeError:
        raise _native.FormatError(f"{name}: the {encoding} text is damaged") from None


@contextlib.contextmanager
def open_text(
    file: IO[bytes], name: str, *, progress: bool = False
) -> Iterator[io.BufferedReader]:
    """Gives a file's contents without compression, and UTF-16 or UTF-32 as UTF-8.

    All else comes through as it is. With `progress`, a slow read shows a bar.
    """
    import xopen

    title = f"Reading {os.path.basename(name)}"
    size = os.fstat(file.fileno()).st_size or None
    with _progress.bar(title, progress, total=size, unit="B", unit_scale=True) as show:
        data = _as_file(_counted(file, show))
        for _ in range(_MAX_COMPRESSIONS):
            if (unpacked := xopen.xopen(data, "rb", threads=0)) is not data:
                data = _as_file(_inflated(unpacked, name))
        if not (encoding := json.detect_encoding(data.peek())).startswith("utf-8"):
            data = _as_file(_transcoded(data, encoding, name))
        yield data


class _Writer(io.RawIOBase):
    """The core's file as Python's. Its name tells xopen the compression."""

    def __init__(self, file: _native.AtomicFile, name: str) -> None:
        self._file = file
        self.name = name.lower()

    def writable(self) -> bool:
        return True

    def write(self, data: Any, /) -> int:
        self._file.write(data := bytes(data))
        return len(data)


@contextlib.contextmanager
def write_atomically(path: Path) -> Iterator[Callable[[bytes], object]]:
    """Gives a function that writes bytes to `path`, compressed as its suffix says.

    The file is replaced when the block ends without an exception.
    """
    import xopen

    file = _native.AtomicFile(os.fsencode(path))
    try:
        writer: Any = _Writer(file, os.fsdecode(path))
        with xopen.xopen(writer, "wb", compresslevel=6, threads=0) as packer:
            yield packer.write
        file.commit()
    finally:
        file.discard()
