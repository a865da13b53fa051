"""Files as streams of chunks: compression, text encodings and progress.

No chunk is much larger than `_CHUNK_BYTES`, however far the data expands.
"""

import bz2
import codecs
import contextlib
import gzip
import io
import itertools
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Generator, Iterator
from typing import Any, BinaryIO, Protocol

from tensorflow_addons_like.ctc import _native

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]

# Small enough to stay in the processor's cache on its way to the parser.
_CHUNK_BYTES = 1 << 18
# A download is sometimes compressed a second time by the server.
_MAX_COMPRESSIONS = 2

_DECOMPRESSORS: dict[str, tuple[bytes, Callable[[Any], io.BufferedIOBase]]] = {
    "gzip": (rb"\x1f\x8b", lambda file: gzip.GzipFile(fileobj=file, mode="rb")),
    "bzip2": (rb"BZh[1-9](1AY&SY|\x17rE8P\x90)", bz2.BZ2File),
    "xz": (rb"\xfd7zXZ\x00", lzma.LZMAFile),
}

# A byte order mark, or else the zeros between ASCII characters.
_WIDE_ENCODINGS = {
    "UTF-32-LE": rb"\xff\xfe\0\0|([^\0]\0\0\0){4}",
    "UTF-32-BE": rb"\0\0\xfe\xff|(\0\0\0[^\0]){4}",
    "UTF-16-LE": rb"\xff\xfe|([^\0]\0){4}",
    "UTF-16-BE": rb"\xfe\xff|(\0[^\0]){4}",
}


class _Compressor(Protocol):
    def compress(self, data: bytes, /) -> bytes: ...
    def flush(self) -> bytes: ...


_COMPRESSORS: dict[str, Callable[[], _Compressor]] = {
    ".gz": lambda: zlib.compressobj(wbits=16 + zlib.MAX_WBITS),
    ".bz2": bz2.BZ2Compressor,
    ".xz": lzma.LZMACompressor,
}


class ChunkReader(io.RawIOBase):
    """Presents chunks as the file that the decompressors want."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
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


def peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """Returns the first chunk, and all the chunks again."""
    first = next(chunks, b"")
    return first, itertools.chain([first], chunks)


def join_until_past(chunks: Iterator[bytes], size: int) -> bytes:
    """Joins the chunks, but stops at the one that makes more than `size` bytes."""
    joined = io.BytesIO()
    for chunk in chunks:
        joined.write(chunk)
        if joined.tell() > size:
            break
    return joined.getvalue()


@contextlib.contextmanager
def _progress_bar(name: str, size: int) -> Iterator[Callable[[int], object]]:
    isatty = getattr(sys.stderr, "isatty", None)
    if isatty is None or getattr(sys.stderr, "closed", False) or not isatty():
        yield lambda count: None
        return
    import tqdm  # Slower to import than a small model is to read.

    with tqdm.tqdm(
        desc=f"Reading {os.path.basename(name)}",
        total=size or None,
        unit="B",
        unit_scale=True,
        delay=1,
        leave=False,
    ) as bar:
        yield bar.update


def read_chunks(
    file: BinaryIO, name: str, *, progress: bool
) -> Generator[bytes, None, None]:
    """Yields a buffered file's bytes. A slow read shows a bar on a terminal."""
    with contextlib.ExitStack() as stack:
        size = os.fstat(file.fileno()).st_size
        advance = stack.enter_context(_progress_bar(name, size)) if progress else None
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk
            if advance:
                advance(len(chunk))


def _inflate(chunks: Iterator[bytes], kind: str, name: str) -> Iterator[bytes]:
    try:
        with _DECOMPRESSORS[kind][1](io.BufferedReader(ChunkReader(chunks))) as file:
            while chunk := file.read(_CHUNK_BYTES):
                yield chunk
    except EOFError:
        raise _native.FormatError(f"{name}: the {kind} file is cut short") from None
    except (OSError, zlib.error, lzma.LZMAError) as error:
        if isinstance(error, _native.FormatError) or getattr(error, "errno", None):
            raise
        message = f"{name}: the {kind} data is damaged ({error})"
        raise _native.FormatError(message) from None


def decompress(chunks: Iterator[bytes], name: str) -> Iterator[bytes]:
    """Undoes whatever compression the first bytes show."""
    for _ in range(_MAX_COMPRESSIONS):
        first, chunks = peek(chunks)
        for kind, (magic, _open) in _DECOMPRESSORS.items():
            if re.match(magic, first):
                chunks = _inflate(chunks, kind, name)
    return chunks


def _transcode(chunks: Iterator[bytes], encoding: str, name: str) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(chunks, encoding):
            yield text.encode()
    except UnicodeDecodeError as error:
        message = f"{name}: the {encoding} text is damaged ({error.reason})"
        raise _native.FormatError(message) from None


def to_utf8(chunks: Iterator[bytes], name: str) -> Iterator[bytes]:
    """Converts UTF-16 and UTF-32 text, and leaves the rest as it is."""
    first, chunks = peek(chunks)
    for encoding, start in _WIDE_ENCODINGS.items():
        if re.match(start, first):
            return _transcode(chunks, encoding, name)
    return chunks


@contextlib.contextmanager
def write_atomically(path: Path) -> Iterator[Callable[[bytes], None]]:
    """Gives a function that writes to `path`, compressed as its suffix says.

    The file is replaced when the block ends without an exception.
    """
    suffix = os.path.splitext(os.fsdecode(path))[1].lower()
    file = _native.AtomicFile(os.fsencode(path))
    try:
        if suffix in _COMPRESSORS:
            compressor = _COMPRESSORS[suffix]()
            yield lambda data: file.write(compressor.compress(data))
            file.write(compressor.flush())
        else:
            yield file.write
        file.commit()
    finally:
        file.discard()
