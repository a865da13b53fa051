"""Reads a pattern for each item, or for each kind of item."""

import os
import re

from tensorflow_addons_like.ctc import _files
from tensorflow_addons_like.ctc.io import _lines, _references

_ID_HEADING = re.compile(r"id|item|key|name|field|kind", re.I)
_PATTERN_HEADING = re.compile(r"pattern|regexp?|regular expression", re.I)
# A pattern may hold any mark, so a line is split only once. A tab is the surest.
_LINES = (
    re.compile(r"([^\t]*)\t(.*)"),
    re.compile(r'("[^"]*"|[^\s,;]*) *[,;](.*)'),
    re.compile(r"(\S+) (.*)"),
)
_QUOTED = re.compile(r'"((?:[^"]|"")*)"[,;]*')


def _unquote(cell: str) -> str:
    # A space or a tab that is escaped stays.
    cell = re.sub(r"(?<!\\)\s+$", "", cell.lstrip())
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _in_order(lines: list[str]) -> list[str]:
    """Under a header with tabs, the columns may come in any order and among others."""
    rows = [line.split("\t") for line in lines]
    for start, cells in enumerate(rows[: _lines.MAX_TITLE_LINES]):
        ids, patterns = (
            [i for i, cell in enumerate(cells) if heading.fullmatch(_unquote(cell))]
            for heading in (_ID_HEADING, _PATTERN_HEADING)
        )
        if ids and patterns:
            return lines[:start] + [
                f"{row[ids[0]]}\t{row[patterns[0]]}" if len(row) == len(cells) else line
                for row, line in zip(rows[start:], lines[start:], strict=True)
            ]
    return lines


def read_patterns(path: _files.Path) -> _references.References:
    """Reads an id, a tab and a pattern from each line."""
    path = os.fsdecode(path)
    lines = _in_order(list(_lines.read_lines(path)))
    rows: list[tuple[int, str, str]] = []
    for number, line in enumerate(lines, 1):
        if not line.strip(" \t,;") or re.match(r" *#( |$)|sep=", line):
            continue
        forms = (form.fullmatch(line.lstrip(" ")) for form in _LINES)
        match = next(filter(None, forms), None)
        id, pattern = map(_unquote, match.groups()) if match else (line, "")
        if _ID_HEADING.fullmatch(id) and _PATTERN_HEADING.match(pattern):
            rows.clear()  # They were titles.
        else:
            rows.append((number, id, pattern))
    patterns: dict[str, str] = {}
    for number, id, pattern in rows:
        if not id or not pattern or "\t" in pattern:
            raise _lines.error_at(path, number, "give an id, a tab and a pattern")
        if patterns.setdefault(_references.key_of(id), pattern) != pattern:
            cause = f"{_lines.quote(id)} has another pattern on an earlier line"
            raise _lines.error_at(path, number, cause)
    if not patterns:
        raise ValueError(f"{path}: there are no patterns")
    return _references.References(patterns)
