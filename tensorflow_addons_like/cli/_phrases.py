"""Reads hotwords, a phrase a line with an optional weight, and word lists."""

import re
from collections.abc import Sequence

from tensorflow_addons_like.cli import _report, _text

_NUMBER = r"[-+−]?[\d.,]*\d(?:[eE][-+]?\d+)?"
# The first of these that fits splits a line into its phrase and its weight.
_WEIGHTED = (
    re.compile(r"([^\t]*)\t(.*)"),
    re.compile(rf'(.*?)[;|] *("?{_NUMBER}"?)'),
    re.compile(rf'(.*?[^\d\s,.]|.*?\d(?=\s|[,:] ))\s*[,:] *("?{_NUMBER}"?)'),
)
_NUMBER_AFTER_SPACE = re.compile(rf"(.*\S) +({_NUMBER})")
_HEADER = re.compile(
    r'"?(hot ?words?|phrases?|(key)?words?|terms?)"?[\t,; ]+"?(weight|boost|score)s?"?'
    r"|hotwords?|phrases?",
    re.I,
)


def _unquote(cell: str) -> str:
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] == '"':
        return cell[1:-1].replace('""', '"').strip()
    return cell


def _read_entries(path: str) -> list[tuple[int, str]]:
    """Returns the lines that are not empty, comments or headings, with numbers."""
    lines = enumerate(_text.read_lines(path), 1)
    trimmed = [(number, line.lstrip(" ").rstrip("\t,; ")) for number, line in lines]
    entries = [
        (n, x) for n, x in trimmed if x.strip() and not re.match(r"#( |$)|sep=", x)
    ]
    for i, (_, line) in enumerate(entries[:5]):
        if _HEADER.fullmatch(line) and (i == 0 or not line.isalpha()):
            return entries[i + 1 :]
    return entries


def read_hotwords(path: str, labels: Sequence[str]) -> dict[str, float | None]:
    """Returns each phrase with its weight, or None for the decoder's."""
    spells_digits = any(label.lstrip("▁Ġ#").isdecimal() for label in labels)
    hotwords: dict[str, float | None] = {}
    doubts = []
    entries = _read_entries(path)
    if not entries:
        _report.warn(f"{path}: there are no hotwords")
    for number, line in entries:
        if _text.parse_number(line.strip()) is None:
            line = line.strip()
        match = next(filter(None, (form.fullmatch(line) for form in _WEIGHTED)), None)
        if not match and (match := _NUMBER_AFTER_SPACE.fullmatch(line)):
            doubts.append((number, line))
            match = None if spells_digits else match
        phrase, weight = _unquote(match[1] if match else line), None
        if match and (cell := _unquote(match[2])):
            weight = _text.parse_number(cell)
            if weight is None:
                cause = f"the weight {_text.quote(cell)} is not a number"
                raise _text.error_at(path, number, cause)
        if not phrase:
            raise _text.error_at(path, number, "there is no phrase")
        if hotwords.setdefault(phrase, weight) != weight:
            cause = f"{_text.quote(phrase)} has another weight on an earlier line"
            raise _text.error_at(path, number, cause)
    # "route 66" may be a phrase, or a word and its weight.
    if doubts and (spells_digits or len(doubts) < len(entries)):
        number, line = doubts[0]
        _report.warn(
            f"{path}, line {number}: the number in {_text.quote(line)} is taken as "
            f"{'part of the phrase' if spells_digits else 'a weight'}; a tab before a "
            "weight leaves no doubt"
        )
    return hotwords


def read_words(path: str) -> list[str]:
    """Takes each line's first word, so that a lexicon or a table of counts will do."""
    words = [_unquote(line.split()[0]) for _, line in _read_entries(path)]
    if not words:
        raise ValueError(f"{path}: there are no words")
    return words
