"""The one place where the commands turn a user's file into lines of text."""

import contextlib
import csv
import io
import json
import re
import sys
from collections.abc import Iterator, Sequence

from tensorflow_addons_like.ctc import _native, _streams

_NOT_UTF8 = re.compile("[\ud800-\udfff]")
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")

# A line's number, from 1, and its cells.
Row = tuple[int, list[str]]


def error_at(path: str, line: int, cause: str) -> ValueError:
    return ValueError(f"{path}, line {line}: {cause}")


def quote(text: str) -> str:
    return repr(text if len(text) <= 40 else f"{text[:40]}...")


def read_lines(
    path: str, *, limit: int = _native.MAX_LINE_BYTES, progress: bool = False
) -> Iterator[str]:
    """Yields the lines of a file, compressed or not. "-" is standard input."""
    with contextlib.ExitStack() as stack:
        file = (
            sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        )
        source = _streams.read_chunks(file, path, progress=progress)
        stack.callback(source.close)
        first, chunks = _streams.peek(_streams.decompress(source, path))
        text = io.TextIOWrapper(
            io.BufferedReader(_streams.ChunkReader(chunks)),
            json.detect_encoding(first),
            errors="surrogateescape",
        )
        number = 0
        try:
            for number, line in enumerate(
                iter(lambda: text.readline(limit + 1), ""), 1
            ):
                line = line.removesuffix("\n")
                if len(line) > limit:
                    raise error_at(path, number, f"past the limit of {limit >> 20} MiB")
                if "\0" in line:
                    raise error_at(path, number, "a zero byte, so this is not text")
                if _NOT_UTF8.search(line):
                    raise error_at(path, number, "not UTF-8 text; save it as UTF-8")
                # Files that were joined have a byte order mark each.
                yield line.removeprefix("\ufeff").removesuffix("\x1a")
        except UnicodeError:
            cause = f"the {text.encoding} text is damaged, here or further on"
            raise error_at(path, number + 1, cause) from None


def split_rows(path: str, lines: Sequence[str], delimiter: str) -> list[Row]:
    """Splits a spreadsheet's lines, without empty rows or empty cells at the end."""
    csv.field_size_limit(_native.MAX_LINE_BYTES)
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
