"""Reads a pattern for each item, or for each kind of item."""

import os
import re
from collections.abc import Iterator

from tensorflow_addons_like.ctc import _files
from tensorflow_addons_like.ctc.io import _lines, _lists, _references

_FORM = (
    r"give an id, a tab and a pattern, as 'year<TAB>\d{4}', or begin with the header "
    "'id,pattern'"
)
_ID = re.compile(r"id|item|key|name|field|kind", re.I)
_PATTERN = re.compile(r"patterns?|regexp?|regular expression", re.I)
_WITHOUT_TAB = re.compile(r' *("[^"]*"|[^\s,;]*)(?: *([,;])| )(.*)')
# An escape, a set, or any one character.
_ATOM = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\\\]])*\]?|.")
_QUOTED_CELL = re.compile(rf" *{_lists.QUOTED} *")


def _unquote(cell: str) -> str:
    # A space that is escaped stays.
    cell = re.sub(r"(?<!\\)\s+$", "", cell.lstrip())
    return cell[1:-1].replace('""', '"') if _QUOTED_CELL.fullmatch(cell) else cell


def _split_outside_brackets(line: str, mark: str) -> Iterator[str]:
    r"""People type `\d{1,3}` without the quotes that a spreadsheet would add."""
    start = at = depth = 0
    while at < len(line):
        quoted = _QUOTED_CELL.match(line, at) if at == start else None
        atom = quoted or _ATOM.match(line, at)
        assert atom
        at = atom.end()
        depth = max(0, depth + (atom[0] in ("(", "{")) - (atom[0] in (")", "}")))
        if atom[0] == mark and not depth:
            yield line[start : at - 1]
            start = at
    yield line[start:]


def _cells(line: str, mark: str) -> list[str]:
    parts = line.split(mark) if mark == "\t" else _split_outside_brackets(line, mark)
    cells = list(map(_unquote, parts))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _without_header(line: str) -> list[str]:
    if "\t" in line.strip() or not (match := _WITHOUT_TAB.fullmatch(line)):
        return _cells(line, "\t")
    return _cells(line, match[2]) if match[2] else [*map(_unquote, match.group(1, 3))]


def read_patterns(path: _files.Path) -> _references.References:
    """Reads an id, a tab and a pattern from each line, or the columns so headed."""
    path = os.fsdecode(path)
    lines = _lists.read(path)
    filled = _lists.filled(path, lines)
    if header := _lines.find_header(lines, _ID, _PATTERN):
        rows = [(n, _cells(x, header.mark)) for n, x in filled if n > header.line]
        rows = _lists.pick(path, header, rows, _ID, _PATTERN)
    else:
        rows = [(number, _without_header(line)) for number, line in filled]
    patterns: dict[str, str] = {}
    for number, cells in rows:
        if len(cells) != 2 or not all(cells):
            raise _lines.error_at(path, number, _FORM)
        id, pattern = cells
        if patterns.setdefault(_references.key_of(id), pattern) != pattern:
            cause = f"{_lines.quote(id)} has another pattern on an earlier line"
            raise _lines.error_at(path, number, cause)
    if not patterns:
        raise ValueError(f"{path}: there are no patterns")
    return _references.References(patterns)
