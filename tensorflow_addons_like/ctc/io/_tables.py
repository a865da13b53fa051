"""Reads emissions from CSV or TSV: a row for each frame, a column for each class."""

import collections
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tensorflow_addons_like.ctc.io import _lines

_INDEX_HEADINGS = ("", "frame", "index", "step", "t", "time")


class NoNumbersError(ValueError):
    """The file holds some other table, such as the references."""


def _find_delimiter(lines: list[str]) -> str:
    # A header holds labels, which may be any of these, so ask a row further down.
    filled = [line.strip() for line in lines if re.search(r"\d", line)] or [""]
    row = filled[len(filled) // 2]
    if "\t" in row or ";" in row:
        return "\t" if "\t" in row else ";"
    has_bare_space = re.search(r"[^, ] +[^, ]", row)
    return " " if has_bare_space else ","


def _is_number(cell: str) -> bool:
    try:
        float(_lines.with_points(cell))
    except ValueError:
        return False
    return True


def _counts_up(cells: Sequence[str]) -> bool:
    return any(
        list(cells) == [str(first + i) for i in range(len(cells))] for first in (0, 1)
    )


def _is_heading(cells: list[str], labels: Sequence[str]) -> bool:
    """A row with one bad number among good ones is a frame, and gets an error."""
    named = [cell for cell in cells if cell]
    return (
        2 * sum(map(_is_number, named)) <= len(named)
        or (len(cells) > 2 and (_counts_up(cells) or _counts_up(cells[1:])))
        or (len(set(named)) == len(named) > 2 and set(labels).issuperset(named[1:]))
    )


def _find_named_columns(header: list[str], names: list[str]) -> list[int]:
    """Returns each label's column, if the header names them all once."""
    counts = collections.Counter(header)
    if len(set(names)) < len(names) or any(counts[name] != 1 for name in names):
        return []
    if _counts_up(header) or _counts_up(header[1:]):
        return []  # These number the columns, even if the labels are digits.
    columns = {name: i for i, name in enumerate(header)}
    return [columns[name] for name in names]


def _parse(
    path: str, row: _lines.Row, width: int, columns: Sequence[int]
) -> NDArray[np.float64]:
    line, cells = row
    if not max(columns) < len(cells) <= width:
        cause = f"{_lines.count(len(cells), 'value')}, where {width} are expected"
        raise _lines.error_at(path, line, cause)
    try:
        return np.array([_lines.with_points(cells[i]) for i in columns], np.float64)
    except ValueError:
        bad = next(i for i in columns if not _is_number(cells[i]))
        cause = f"column {bad + 1} is {_lines.quote(cells[bad])}, not a number"
        raise _lines.error_at(path, line, cause) from None


def read(path: str, labels: Sequence[str]) -> NDArray[np.float64]:
    """Returns `[time, classes]`, without headings or a column of frame numbers."""
    lines = list(_lines.read_lines(path))
    delimiter = _find_delimiter(lines)
    # A header may be unquoted, with a quotation mark for a label.
    quoted = [x if x.count('"') % 2 == 0 else x.replace('"', "”") for x in lines]
    rows = _lines.split_rows(path, quoted, delimiter)
    rows = [row for row in rows if not row[1][0].startswith("# ")]
    if not rows:
        raise ValueError(f"{path}: the file is empty")
    first = next(
        (i for i, (_, cells) in enumerate(rows) if not _is_heading(cells, labels)), None
    )
    if first is None:
        raise NoNumbersError(f"{path}: there is no row of numbers")
    header_line, header = rows[first - 1] if first else (0, [])
    rows = rows[first:]
    names = [label.strip() for label in labels]
    columns = _find_named_columns(header, names)
    # R leaves the column of row names out of the header.
    if columns and len(rows[0][1]) <= len(header):
        width = len(header)
        return np.stack([_parse(path, row, width, columns) for row in rows])
    width = len(rows[0][1])
    # A row as wide as the frames, of cells such as "N/A" or "5%", is a lost frame.
    if len(header) == width and 2 * len(set(header)) <= width:
        _parse(path, (header_line, header), width, range(width))
    matrix = np.stack([_parse(path, row, width, range(width)) for row in rows])

    is_headed = len(header) == width and header[0].lower() in _INDEX_HEADINGS
    is_numbered = _counts_up([cells[0] for _, cells in rows])
    rises = len(rows) > 2 and bool((np.diff(matrix[:, 0]) > 0).all())
    if (is_numbered and rises) or (
        width == len(labels) + 1 and (is_numbered or (is_headed and rises))
    ):
        return matrix[:, 1:]
    return matrix
