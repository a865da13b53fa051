"""Splits a chained Ogg stream into its links, each of which is a file of its own.

FFmpeg stops at a link with another rate, and makes noise of one with other codebooks.
"""

import itertools
from collections.abc import Iterator
from typing import IO

_PAGE = b"OggS\0"
_FIRST_PAGE = _PAGE + b"\2" + bytes(8)
_HEADER_BYTES = 27
_READ_BYTES = 1 << 16


def _page_size(page: bytes | bytearray) -> int:
    count = sum(page[_HEADER_BYTES - 1 : _HEADER_BYTES])
    return _HEADER_BYTES + count + sum(page[_HEADER_BYTES : _HEADER_BYTES + count])


class Link:
    """Reads like a pipe. `lacks_its_end` holds once it has been read."""

    def __init__(self, parts: Iterator[bytes], *, is_ogg: bool) -> None:
        self._parts, self._is_ogg, self._held = parts, is_ogg, b""
        self.lacks_its_end = False
        # PyAV would print it, and go on as if the file had ended.
        self.interruption: BaseException | None = None

    def read(self, size: int) -> bytes:
        try:
            return b"" if self.interruption else self._read(size)
        except (KeyboardInterrupt, SystemExit) as interruption:
            self.interruption = interruption
            return b""

    def _read(self, size: int) -> bytes:
        if not self._held:
            self._held = part = next(self._parts, b"")
            if self._is_ogg and part.startswith(_PAGE):
                self.lacks_its_end = len(part) < _page_size(part) or not part[5] & 4
        taken, self._held = self._held[:size], self._held[size:]
        return taken


def _pages(parts: Iterator[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each page as soon as it is whole, and any junk, with the number of its link."""
    held, link, was_first = bytearray(), 0, True
    while True:
        while len(held) < _page_size(held) and (more := next(parts, b"")):
            held += more
        if not held:
            return
        # A page that was cut short ends at the next, and junk does too.
        size = _page_size(held) if held.startswith(_PAGE) else len(held) - len(_PAGE)
        later = held.find(_PAGE, 1, max(size, 1) + len(_PAGE) - 1)
        size = later if later > 0 else max(size, 1)
        # A film's link begins with a first page for each track.
        is_first = held.startswith(_FIRST_PAGE)
        link, was_first = link + (is_first and not was_first), is_first
        yield link, bytes(held[:size])
        del held[:size]


def links(file: IO[bytes]) -> Iterator[IO[bytes] | Link]:
    """A file of another kind is its own one link."""
    if file.seekable():
        file.seek(0)
    head = b"".join(file.read(1) for _ in _PAGE)  # A pipe may give less than is asked.
    parts = itertools.chain([head], iter(lambda: file.read(_READ_BYTES), b""))
    if head == _PAGE:
        for _, pages in itertools.groupby(_pages(parts), lambda x: x[0]):
            yield Link((page for _, page in pages), is_ogg=True)
    else:
        yield file if file.seekable() else Link(parts, is_ogg=False)
