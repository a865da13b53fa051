"""Turns a user's file into lines, rows or JSON, with errors that name the line."""

import contextlib
import csv
import io
import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from tensorflow_addons_like.ctc import _files, _folding, _native

_NOT_UTF8 = re.compile("[\ud800-\udfff]")
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
# A JSON file, or a text to align, is often one line.
_LONG_LINE_BYTES = 1 << 28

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
        for number, line in enumerate(iter(lambda: text.readline(limit + 1), ""), 1):
            line = line.removesuffix("\n")
            if len(line) > limit:
                raise error_at(path, number, f"past the limit of {limit >> 20} MiB")
            if "\0" in line:
                raise error_at(path, number, "a zero byte, so this is not text")
            if _NOT_UTF8.search(line):
                raise error_at(path, number, "not UTF-8 text; save it as UTF-8")
            # Files that were joined have a byte order mark each.
            yield line.removeprefix("\ufeff").removesuffix("\x1a")


def read_text(path: _files.Path) -> str:
    """Returns a text file with plain line ends. "-" is standard input."""
    return "\n".join(read_lines(os.fsdecode(path), limit=_LONG_LINE_BYTES))


def read_sentences(
    path: _files.Path,
    *,
    fold_to: _folding.HasLabels | None = None,
    progress: bool = False,
) -> Iterator[str]:
    """Yields the lines that are not empty, as `LanguageModel.build` takes them.

    Args:
        path: A text file of any size, or "-" for standard input.
        fold_to: A decoder. Lines lose what its labels cannot write.
        progress: Whether a slow read shows a bar, if standard error is a terminal.
    """
    alphabet = None if fold_to is None else _folding.alphabet(fold_to)
    for line in read_lines(os.fsdecode(path), progress=progress):
        folded = alphabet.fold(line, keep_breaks=True) if alphabet else line
        if sentence := " ".join(folded.split()):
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
