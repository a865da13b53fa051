"""Turns a user's file into lines, rows or JSON, with errors that name the line."""

import contextlib
import csv
import io
import itertools
import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from tensorflow_addons_like.ctc import _files, _folding, _native
from tensorflow_addons_like.ctc.spoken import _for_labels

_NOT_UTF8 = re.compile("[\ud800-\udfff]")
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
# A JSON file, or a text to align, is often one line.
_LONG_LINE_BYTES = 1 << 28
# A header comes after this many lines at most.
MAX_TITLE_LINES = 5

# A line's number, from 1, and its cells.
Row = tuple[int, list[str]]


def error_at(path: str, line: int, cause: str) -> ValueError:
    return ValueError(f"{path}, line {line}: {cause}")


def quote(text: str) -> str:
    return repr(text if len(text) <= 40 else f"{text[:40]}...")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def read_lines(
    path: str, *, limit: int = _native.MAX_LINE_BYTES, progress: bool = False
) -> Iterator[str]:
    """Yields the lines of a file, compressed or not. "-" is standard input."""
    with contextlib.ExitStack() as stack:
        file = (
            sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        )
        contents = stack.enter_context(_files.open_text(file, path, progress=progress))
        text = io.TextIOWrapper(contents, "utf-8", errors="surrogateescape")
        is_fenced = False
        for number, line in enumerate(iter(lambda: text.readline(limit + 1), ""), 1):
            line = line.removesuffix("\n")
            if len(line) > limit:
                raise error_at(path, number, f"past the limit of {limit >> 20} MiB")
            if "\0" in line:
                raise error_at(path, number, "a zero byte, so this is not text")
            if not line.isascii() and _NOT_UTF8.search(line):
                raise error_at(path, number, "not UTF-8 text; save it as UTF-8")
            # Files that were joined have a byte order mark each.
            line = line.removeprefix("\ufeff").removesuffix("\x1a")
            # A list that was pasted from Markdown may still have its fence.
            is_fence = (number == 1 or is_fenced) and re.fullmatch(r"```\w* *", line)
            is_fenced |= bool(is_fence)
            yield "" if is_fence else line


def read_text(path: _files.Path) -> str:
    """Returns a text file with plain line ends. "-" is standard input."""
    return "\n".join(read_lines(os.fsdecode(path), limit=_LONG_LINE_BYTES))


def read_sentences(
    path: _files.Path,
    *,
    fold_to: _folding.HasLabels | None = None,
    unit: Literal["word", "label"] | None = None,
    progress: bool = False,
) -> Iterator[str]:
    """Yields the lines that are not empty, as `LanguageModel.build` takes them.

    Args:
        path: A text file of any size, or "-" for standard input.
        fold_to: A decoder. Lines lose what its labels cannot write. If it has a
            language and no digits, numbers and signs become their likeliest words.
        unit: The model's, which `fold_to` needs. For words, spaces are put around
            punctuation, and into Chinese or Thai that is not segmented.
        progress: Whether a slow read shows a bar, if standard error is a terminal.
    """
    if fold_to is not None and unit not in ("word", "label"):
        raise ValueError(f'with fold_to, unit must be "word" or "label", not {unit!r}')
    normaliser = None if fold_to is None else _folding.normaliser(fold_to)
    spoken = None if fold_to is None else _for_labels.of_decoder(fold_to)
    for written in read_lines(os.fsdecode(path), progress=progress):
        line = written if spoken is None else spoken.text(written).said()
        if normaliser is None:
            # Most lines have only single spaces, and splitting them takes time.
            is_tidy = line.isprintable() and "  " not in line
            words = [line.strip(" ")] if is_tidy else line.split()
        elif unit == "word":
            words = normaliser.tokens(line)
        else:
            words = normaliser.fold(line).split()
        if sentence := " ".join(words):
            yield sentence


def parse_json(path: str, text: str, first_line: int = 1) -> Any:
    def without_clashes(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping = dict(pairs)
        for key, value in pairs:
            if mapping[key] is not value and mapping[key] != value:
                raise ValueError(f"{path}: {quote(key)} is there twice")
        return mapping

    try:
        return json.loads(text, object_pairs_hook=without_clashes)
    except json.JSONDecodeError as error:
        cause = f"not JSON at column {error.colno}: {error.msg}"
        raise error_at(path, first_line - 1 + error.lineno, cause) from None
    except RecursionError:
        raise ValueError(f"{path}: the JSON is nested too deeply") from None


def read_json(path: str) -> Any:
    return parse_json(path, read_text(path))


def split_rows(path: str, lines: Sequence[str], delimiter: str) -> list[Row]:
    """Splits a spreadsheet's lines, without empty rows or empty cells at the end."""
    csv.field_size_limit(max(csv.field_size_limit(), _native.MAX_LINE_BYTES))
    reader = csv.reader(
        (f"{line.rstrip(' ')}\n" for line in lines),
        delimiter=delimiter,
        skipinitialspace=True,
        strict=True,
    )
    rows = []
    number = 1
    try:
        for cells in reader:
            rows.append((number, cells))
            number = reader.line_num + 1
    except csv.Error as error:
        raise error_at(path, number, f"the quotes do not match ({error})") from None
    return tidy_rows(rows)


def split_at_tabs(path: str, lines: Sequence[str]) -> list[Row]:
    # A spreadsheet quotes some cells, but in other files a quote is part of the text.
    try:
        rows = split_rows(path, lines, "\t")
        if not any("\t" in cell for _, cells in rows for cell in cells):
            return rows
    except ValueError:
        pass
    return tidy_rows([(n, line.split("\t")) for n, line in enumerate(lines, 1)])


class Header(NamedTuple):
    line: int  # From 0.
    mark: str  # What parts the cells.
    cells: list[str]

    def column(self, heading: re.Pattern[str]) -> int | None:
        found = (i for i, x in enumerate(self.cells) if x and heading.fullmatch(x))
        return next(found, None)


def find_header(lines: list[str], *headings: re.Pattern[str]) -> Header | None:
    """Looks among the first lines for one that has all the headings."""
    filled = (i for i, line in enumerate(lines) if line.strip("\t,; "))
    for i, mark in itertools.product(itertools.islice(filled, MAX_TITLE_LINES), "\t,;"):
        cells = lines[i].rstrip(f" {mark}").split(mark)
        header = Header(i, mark, [cell.strip().strip('" ') for cell in cells])
        if None not in map(header.column, headings):
            return header
    return None


def pick_columns(path: str, lines: list[str], *headings: re.Pattern[str]) -> list[str]:
    """Cuts a table whose header has these headings down to their columns, with tabs.

    Every line keeps its number. Without such a header the lines stay as they are.
    """
    if not (header := find_header(lines, *headings)):
        return lines
    start, mark, width = header.line, header.mark, len(header.cells)
    columns = [i for i in map(header.column, headings) if i is not None]
    is_plain = columns == list(range(width))  # Then the caller can split a line too.
    picked = lines[:start]
    reader = csv.reader((f"{x}\n" for x in lines[start:]), delimiter=mark, strict=True)
    try:
        for cells in reader:
            if not any(map(str.strip, cells[width:])):
                row = (cells[i] if i < len(cells) else "" for i in columns)
                picked.append("\t".join(re.sub("[\t\n]", " ", cell) for cell in row))
            elif is_plain:
                picked.append(lines[len(picked)])
            else:
                raise csv.Error(f"{len(cells)} columns, where the header has {width}")
            picked += [""] * (start + reader.line_num - len(picked))
    except csv.Error as error:
        if is_plain:
            return lines
        raise error_at(path, len(picked) + 1, str(error)) from None
    return picked


def tidy_rows(rows: list[Row]) -> list[Row]:
    for _, cells in rows:
        while cells and not cells[-1].strip():
            cells.pop()
    return [(line, [cell.strip() for cell in cells]) for line, cells in rows if cells]


def with_points(text: str) -> str:
    """Respells the numbers in `text` as Python reads them."""
    return text.replace(",", ".").replace("−", "-")


def parse_number(text: str) -> float | None:
    """Takes a decimal point or a decimal comma."""
    return float(with_points(text)) if _NUMBER.fullmatch(text) else None
