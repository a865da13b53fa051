"""Lays users' text out in the columns of a terminal."""

import functools
import unicodedata
from collections.abc import Iterator, Sequence

_JOINERS = "\u200c\u200d"  # Persian and the Indic scripts spell with them.
_LEFT_TO_RIGHT = "\u200e"
_MARK_CARRIER = "◌"


@functools.cache
def _width(character: str) -> int:
    is_syllables_rest = "\u1160" <= character <= "\u11ff"  # Of decomposed Hangul.
    if is_syllables_rest or unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def width(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_width, text))


def visible(text: str) -> str:
    """Escapes whatever could steer a terminal, end a line or go unseen."""
    if not text.isprintable():
        text = "".join(
            c if c.isprintable() or c in _JOINERS else ascii(c)[1:-1] for c in text
        )
    return _MARK_CARRIER + text if text and not _width(text[0]) else text


def padded(text: str, columns: int) -> str:
    """After right-to-left letters it adds a mark that keeps the columns in order."""
    turns = not text.isascii() and any(
        unicodedata.bidirectional(c) in ("R", "AL", "AN") for c in text
    )
    return text + _LEFT_TO_RIGHT * turns + " " * (columns - width(text))


def pieces(text: str, columns: int) -> Iterator[str]:
    """Cuts a text into at least one piece, and keeps marks with their letters."""
    start = used = 0
    for at, size in enumerate(map(_width, text)):
        if used + size > columns:
            yield text[start:at]
            start, used = at, 0
        used += size
    yield text[start:]


def table(rows: Sequence[Sequence[object]], numbers: int) -> Iterator[str]:
    """The first `numbers` columns are set to the right."""
    cells = [[visible(str(cell)) for cell in row] for row in rows]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        yield "  ".join(
            cell.rjust(widths[i]) if i < numbers else padded(cell, widths[i])
            for i, cell in enumerate(row)
        ).rstrip(" ")
