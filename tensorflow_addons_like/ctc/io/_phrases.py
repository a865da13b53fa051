"""Reads hotwords, a phrase a line with an optional weight, and word lists."""

import itertools
import math
import os
import re
import warnings
from collections.abc import Sequence

from tensorflow_addons_like.ctc import _files, _native, _text
from tensorflow_addons_like.ctc._hotword import Hotword
from tensorflow_addons_like.ctc.io import _lines, _references

_NUMBER = r"[-+−]?[\d.,]*\d(?:[eE][-+]?\d+)?"
# The first of these that fits splits a line into its phrase and its weight.
_WEIGHTED = (
    re.compile(r"([^\t]*)\t(.*)"),
    re.compile(rf'(.*?)[;|] *("?{_NUMBER}"?)'),
    re.compile(rf'(.*?[^\d\s,.]|.*?\d(?=\s|[,:] ))\s*[,:] *("?{_NUMBER}"?)'),
)
_NUMBER_AFTER_SPACE = re.compile(rf"(.*\S) +({_NUMBER})")
_PHRASE_HEADING = re.compile(r"hot ?words?|phrases?|(key)?words?|terms?", re.I)
_WEIGHT_HEADING = re.compile(r"(weight|boost|score|count|freq|frequency)s?", re.I)
_ALIKE_HEADING = re.compile(r"sounds?[ _-]?a?likes?", re.I)
_ITEM_LINE = re.compile(r'("[^"]*"|[^\t]*(?=\t)|[^,;\s]*)\s*?[\t,; ](.*)')
_HEADER = re.compile(
    rf'"?({_PHRASE_HEADING.pattern})"?(?P<gap>[\t,; ]+)"?{_WEIGHT_HEADING.pattern}"?',
    re.I,
)
_TITLE = re.compile(r"hotwords?|phrases?", re.I)
_TOTAL = re.compile(r"(grand )?(total|sum)s?:?", re.I)
_MAX_NAMED_LINES = 5
# What follows a word in a table of counts, and a pronunciation's number.
_COUNTS = re.compile(rf'(,?\s+|[;|]\s*|(?<!\d),)"?{_NUMBER}"?([\s;,]+{_NUMBER})*$')
_VARIANT = re.compile(r"(?<=\S)\(\d+\)$")
# As in ARPAbet, IPA or pinyin with tones, and perhaps with Kaldi's mark of position.
_PHONE = re.compile(r"([^\W\d_]{1,2}|[a-zA-Z]{1,6}\d|.?[^a-zA-Z]{1,3})(_[BEIS])?")

_Line = tuple[int, str]  # With its number.
_Weights = dict[str | Hotword, float | None]


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=3)


def _unquote(cell: str) -> str:
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] == '"':
        return cell[1:-1].replace('""', '"').strip()
    return cell


def _filled(lines: list[str]) -> list[_Line]:
    """Returns the lines that are not empty or comments."""
    trimmed = enumerate((line.lstrip(" ").rstrip("\t,; ") for line in lines), 1)
    return [(n, x) for n, x in trimmed if x.strip() and not re.match(r"#( |$)|sep=", x)]


def _entries(path: str, lines: list[str]) -> list[_Line]:
    """Returns the filled lines, without a table's head."""
    entries = _filled(
        _lines.pick_columns(path, lines, _PHRASE_HEADING, _WEIGHT_HEADING)
    )
    for i, (_, line) in enumerate(entries[: _lines.MAX_TITLE_LINES]):
        if not (header := _HEADER.fullmatch(line)):
            continue
        before, after = entries[:i], entries[i + 1 :]
        # With spaces alone it may be a phrase, unless it heads a column of numbers.
        if not header["gap"].strip(" ") and (
            not after or _count_numbered(before) or _count_numbered(after) < len(after)
        ):
            continue
        if _count_numbered(before):  # Two tables, joined.
            return before + after
        _warn_of_titles(path, before if header["gap"].strip(" ") else entries[: i + 1])
        return after
    return entries


def _count_numbered(lines: list[_Line]) -> int:
    return sum(bool(_COUNTS.search(line)) for _, line in lines)


def _warn_of_titles(path: str, titles: list[_Line]) -> None:
    for number, line in titles:
        _warn(f"{path}, line {number}: {_lines.quote(line)} is skipped as a title")


def _warn_of_numbers(path: str, doubts: list[_Line], reading: str) -> None:
    for i, (number, line) in enumerate(doubts[:_MAX_NAMED_LINES], 1):
        more = len(doubts) - i if i == _MAX_NAMED_LINES else 0
        others = f", and so on {_lines.count(more, 'more line')}" if more else ""
        _warn(
            f"{path}, line {number}: the number in {_lines.quote(line)} is taken as "
            f"{reading}{others}; a tab before a weight leaves no doubt"
        )


def _table(path: str, lines: list[str], *needed: re.Pattern[str]) -> list[_Line] | None:
    """Returns the rows under a header that has the `needed` headings, if there is one.

    Their cells have tabs between them, in the order of a file without a header.
    """
    order = [_references.ID_HEADING] * (_references.ID_HEADING in needed)
    order += [_PHRASE_HEADING, _WEIGHT_HEADING, _ALIKE_HEADING]
    for absent in (), (_ALIKE_HEADING,), (_WEIGHT_HEADING,), order[-2:]:
        headings = [x for x in order if x in needed or x not in absent]
        rows = _filled(_lines.pick_columns(path, lines, *headings))
        for i, (_, row) in enumerate(rows[: _lines.MAX_TITLE_LINES]):
            cells = map(_unquote, row.split("\t"))
            pairs = itertools.zip_longest(headings, cells)
            if all(
                heading and cell and heading.fullmatch(cell) for heading, cell in pairs
            ):
                _warn_of_titles(path, rows[:i])
                if _WEIGHT_HEADING in headings:
                    return rows[i + 1 :]
                weight = re.compile(rf"^(?:[^\t]*\t){{{order.index(_WEIGHT_HEADING)}}}")
                return [(n, weight.sub("\\g<0>\t", x)) for n, x in rows[i + 1 :]]
    return None


def _split_off_alikes(line: str) -> tuple[str, list[str]]:
    """They follow a second tab, unless the tabs only line a weight up."""
    cells = line.split("\t", 2)
    if len(cells) < 3 or (
        not cells[1].strip() and _lines.parse_number(_unquote(cells[2])) is not None
    ):
        return line, []
    listed = (
        x for cell in cells[2].split("\t") for x in re.split("[,;|]", _unquote(cell))
    )
    return "\t".join(cells[:2]), [alike.strip() for alike in listed if alike.strip()]


class _HotwordParser:
    """Parses a file's lines, and keeps those whose number can be read in two ways."""

    def __init__(self, path: str, labels: Sequence[str]) -> None:
        self._path = path
        characters = (
            _text.Normaliser.from_names(labels, None).characters if labels else "0"
        )
        self._spells_digits = any(map(str.isdecimal, characters))
        self._doubts: list[_Line] = []

    def add(self, number: int, line: str, hotwords: _Weights) -> None:
        if line.startswith('"') and line.count('"') % 2:
            _warn(
                f"{self._path}, line {number}: a quoted cell runs on past the line's "
                "end, but each line is taken as a phrase; remove the line break"
            )
        line, alikes = _split_off_alikes(line)
        if _lines.parse_number(line.strip()) is None and not alikes:
            line = line.strip()
        match = next(filter(None, (form.fullmatch(line) for form in _WEIGHTED)), None)
        if not match and (match := _NUMBER_AFTER_SPACE.fullmatch(line)):
            # "route 66" may be a word and its weight.
            self._doubts.append((number, line))
            match = None if self._spells_digits else match
        phrase, weight = _unquote(match[1] if match else line), None
        if match and (cell := _unquote(match[2])):
            weight = _lines.parse_number(cell)
            if weight is None:
                cause = (
                    f"the weight {_lines.quote(cell)} is not a number; what sounds "
                    "alike goes after a second tab"
                )
                raise _lines.error_at(self._path, number, cause)
        if not phrase:
            raise _lines.error_at(self._path, number, "there is no phrase")
        hotword = Hotword(phrase, weight, alikes) if alikes else phrase
        if hotwords.setdefault(hotword, weight) != weight:
            cause = f"{_lines.quote(phrase)} has another weight on an earlier line"
            raise _lines.error_at(self._path, number, cause)

    def warn_of_doubts(self) -> None:
        reading = "part of the phrase" if self._spells_digits else "a weight"
        _warn_of_numbers(self._path, self._doubts, reading)


def _warn_of_a_first_line_apart(
    path: str, lines: list[str], entries: list[_Line]
) -> None:
    """Without a header, a title cannot be told from a phrase, so it is kept."""
    numbers = [number for number, _ in entries]
    gaps = [number for number in numbers[:-1] if not lines[number].strip("\t,; ")]
    if len(entries) > 2 and gaps == numbers[:1] and not _count_numbered(entries[:1]):
        _warn(
            f"{path}, line {numbers[0]}: {_lines.quote(entries[0][1])} is taken as a "
            "phrase; if it is a title, put '# ' before it"
        )


def _drop_total(path: str, number: int, hotwords: _Weights) -> None:
    """A spreadsheet's last row, whose weight is the sum of the others'."""
    *others, (phrase, total) = hotwords.items()
    weights = [weight for _, weight in others if weight is not None]
    is_total = isinstance(phrase, str) and _TOTAL.fullmatch(phrase) and weights[1:]
    if (
        is_total
        and total is not None
        and math.isclose(total, sum(weights), rel_tol=0.01)
    ):
        del hotwords[phrase]
        _warn(f"{path}, line {number}: the row {phrase!r} is skipped as a total")


def read_hotwords(path: _files.Path, *, labels: Sequence[str] = ()) -> _Weights:
    """Returns each line's phrase with its weight, or None for the decoder's.

    A phrase with sound-alikes is a `Hotword`.

    Args:
        path: A phrase a line. A weight may follow a tab, and sound-alikes a second.
        labels: The decoder's. A number after a space is part of the phrase if they
            have digits or are not given, and otherwise a weight.
    """
    path = os.fsdecode(path)
    lines = list(_lines.read_lines(path))
    if (entries := _table(path, lines, _PHRASE_HEADING, _ALIKE_HEADING)) is None:
        entries = _entries(path, lines)
    if entries and _TITLE.fullmatch(entries[0][1]):
        _warn_of_titles(path, [entries.pop(0)])
    if not entries:
        _warn(f"{path}: there are no hotwords")
    parser = _HotwordParser(path, labels)
    hotwords: _Weights = {}
    for number, line in entries:
        parser.add(number, line, hotwords)
    if hotwords:
        _warn_of_a_first_line_apart(path, lines, entries)
        _drop_total(path, entries[-1][0], hotwords)
    parser.warn_of_doubts()
    return hotwords


def read_item_hotwords(
    path: _files.Path, *, labels: Sequence[str] = ()
) -> _references.ById[_Weights]:
    """Returns each id's hotwords. Ids are matched as those of `References` are.

    Args:
        path: On each line an id, a tab, and a line as `read_hotwords` takes it.
        labels: As for `read_hotwords`.
    """
    path = os.fsdecode(path)
    parser = _HotwordParser(path, labels)
    lists: dict[str, _Weights] = {}
    lines = list(_lines.read_lines(path))
    rows = _table(path, lines, _references.ID_HEADING, _PHRASE_HEADING)
    for number, line in _filled(lines) if rows is None else rows:
        if not (match := _ITEM_LINE.fullmatch(line)):
            continue  # An id without hotwords.
        id, rest = _unquote(match[1]), match[2].strip(" ")
        if not id:
            raise _lines.error_at(path, number, "there is no id")
        parser.add(number, rest, lists.setdefault(_references.key_of(id), {}))
    if not lists:
        _warn(f"{path}: there are no hotwords: no line has both an id and a phrase")
    parser.warn_of_doubts()
    return _references.ById(lists)


def _is_spelling(word: str, rest: list[str]) -> bool:
    """Whether a lexicon's line gives the word's own letters or pieces."""
    word, spelled = (re.sub(r"[\W_Ġ]", "", x) for x in (word, "".join(rest)))
    return _native.caseless(word) == _native.caseless(spelled)


def read_vocabulary(path: _files.Path) -> list[str]:
    """Returns the words of a list, a table of counts, or a lexicon that spells them."""
    path = os.fsdecode(path)
    rows = [
        (number, (_unquote(_COUNTS.sub("", line)) or line).split())
        for number, line in _entries(path, list(_lines.read_lines(path)))
    ]
    rows = [(number, cells) for number, cells in rows if cells]
    if not rows:
        raise ValueError(f"{path}: there are no words")
    long = [(n, x) for n, x in rows if x[1:] and not _is_spelling(x[0], x[1:])]
    # A lexicon may give a probability before the phones.
    rests = [
        x for _, cells in long for x in cells[1:] if _lines.parse_number(x) is None
    ]
    phones = sum(bool(_PHONE.fullmatch(cell)) for cell in rests)
    is_lexicon = 2 * len(long) > len(rows) and phones > 0.9 * len(rests)
    is_table = is_lexicon or 2 * len(long) < sum(len(cells) > 1 for _, cells in rows)
    words = [_VARIANT.sub("", _unquote(cells[0])) for _, cells in rows]
    if long and (is_lexicon or not is_table):
        place = f"{path}, line {long[0][0]}: {_lines.quote(' '.join(long[0][1]))}"
        if is_lexicon:
            _warn(
                f"{place} is a word with its phones, but a vocabulary's words are "
                "spelled by their letters; for labels that are phones, pass "
                "lexicon=FILE instead"
            )
        else:
            _warn(
                f"{place} is running text, so each of its words is allowed, and no "
                "other; to favour a text, build a model of it and pass lm=MODEL instead"
            )
            every = (word for _, cells in rows for word in cells)
            words = [x for word in every for x in (word, _without_marks(word)) if x]
    elif 2 * len(clauses := [x for x in rows if _is_clause(x[1][0])]) > len(rows):
        _warn(
            f"{path}, line {clauses[0][0]}: {_lines.quote(clauses[0][1][0])} is "
            "running text without spaces, so only whole lines are allowed; to favour "
            "a text, build a model of it and pass lm=MODEL instead"
        )
    return list(dict.fromkeys(words))


def _is_clause(entry: str) -> bool:
    """Whether an entry in a script without spaces is more than a word."""
    if entry.isascii() or len(entry) < 3:
        return False
    return _text.is_clause(entry) or not set(entry).isdisjoint("。，、！？")


def _without_marks(word: str) -> str:
    return word.strip("".join(filter(_text.is_punctuation, word)))
