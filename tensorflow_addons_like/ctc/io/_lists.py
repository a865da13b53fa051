"""What files of hotwords, words and patterns share: comments, quotes and headers."""

import re
import warnings

from tensorflow_addons_like.ctc.io import _lines

PHRASE = re.compile(r"hot ?words?|phrases?|(key)?words?|terms?", re.I)
WEIGHT = re.compile(r"(weight|boost|score)s?", re.I)
COUNT = re.compile(rf"{WEIGHT.pattern}|counts?|freq(uency)?s?", re.I)
NUMBER = r'"?[-+−]?[\d.,]{0,30}\d(?:[eE][-+]?\d+)?"?'
QUOTED = r'"(?:[^"]|"")*"'

_COMMENT = re.compile(r" *#( |$)|sep=.?$")
_HEADER_WITH_SPACES = re.compile(rf"({PHRASE.pattern}) +({COUNT.pattern}) *", re.I)

Line = tuple[int, str]  # With its number, from 1.


def warn(message: str) -> None:
    warnings.warn(message, stacklevel=3)


def warn_of_title(path: str, number: int, line: str) -> None:
    warn(f"{path}, line {number}: {_lines.quote(line)} is skipped as a title")


def unquote(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].replace('""', '"').strip() if re.fullmatch(QUOTED, cell) else cell


def read(path: str) -> list[str]:
    """Returns every line. Comments and a spreadsheet's empty rows become empty."""
    lines = _lines.read_lines(path)
    return [
        x if x.strip().strip("\t,; ") and not _COMMENT.match(x) else "" for x in lines
    ]


def filled(path: str, lines: list[str]) -> list[Line]:
    """Numbers the lines that are not empty, but for a first such as "word count"."""
    numbered = [(number, line) for number, line in enumerate(lines, 1) if line]
    if numbered and _HEADER_WITH_SPACES.fullmatch(numbered[0][1]):
        warn_of_title(path, *numbered.pop(0))
    return numbered


def read_table(
    path: str, lines: list[str], header: _lines.Header, *headings: re.Pattern[str]
) -> list[_lines.Row]:
    """Returns each row's cells under the headings, in their order."""
    for number, title in enumerate(lines[: header.line], 1):
        cells = title.split(header.mark)
        if len(cells) == len(header.cells) and re.fullmatch(NUMBER, cells[-1].strip()):
            cause = "is above the header; move it below, or put '# ' before a title"
            raise _lines.error_at(path, number, f"{_lines.quote(title)} {cause}")
        if title:
            warn_of_title(path, number, title.rstrip("\t,; "))
    body = [""] * header.line + lines[header.line :]
    if header.mark == "\t":
        rows = _lines.split_at_tabs(path, body)
    else:
        rows = _lines.split_rows(path, body, header.mark)
    return pick(path, header, rows, *headings)


def pick(
    path: str, header: _lines.Header, rows: list[_lines.Row], *headings: re.Pattern[str]
) -> list[_lines.Row]:
    """Cuts rows down to the headings' columns. A missing cell is empty."""
    columns = [header.column(heading) for heading in headings]
    picked = []
    for number, cells in rows:
        if len(cells) > len(header.cells):
            cause = (
                f"{len(cells)} columns, where the header has {len(header.cells)}; "
                f"put a cell that holds {header.mark!r} in double quotes"
            )
            raise _lines.error_at(path, number, cause)
        if (
            list(map(unquote, cells)) != header.cells
        ):  # Files that were joined have a header each.
            row = ["" if i is None or i >= len(cells) else cells[i] for i in columns]
            picked.append((number, row))
    return picked
