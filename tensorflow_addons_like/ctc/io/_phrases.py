"""Reads hotwords, in the forms that docs/command.md states and in no other."""

import math
import os
import re
from collections.abc import Iterator, Sequence

from tensorflow_addons_like.ctc import _files, _text
from tensorflow_addons_like.ctc._hotword import Hotword
from tensorflow_addons_like.ctc.io import _lines, _lists, _references
from tensorflow_addons_like.ctc.io._lists import NUMBER, PHRASE, QUOTED, WEIGHT

_FORM = (
    "write a phrase a line, as 'New York', 'New York<TAB>3' or 'New York<TAB>3<TAB>new "
    "yolk', or begin with the header 'phrase,weight,sounds_like'. A phrase in double "
    "quotes is taken whole"
)
_ALIKES = re.compile(r"sounds?[ _-]?a?likes?", re.I)
_TITLE = re.compile(r'"?(hotwords?|phrases?)"?[\t,; ]*', re.I)
_TOTAL = re.compile(r"(grand )?(total|sum)s?:?", re.I)
_ITEM_LINE = re.compile(r'("[^"]*"|[^\t]*(?=\t)|[^,;\s]*)\s*?[\t,; ](.*)')
# Between digits, as in 1,000 and 3:16, a comma or a colon parts nothing.
_WEIGHTED = re.compile(rf"([^\t]*?)([;|，；：]|(?<!\d)[,:]|[,:](?!\d))( *)({NUMBER})")
_CSV_ROW = re.compile(rf"([^\t,]*)(,)()({NUMBER})")
_LAST_NUMBER = re.compile(rf"([^\t]*\S)[^\S\t]+({NUMBER})")
_COLUMN_MARK = re.compile(r"[;|，；、،؛]|(?<!\d),|,(?!\d)")
# As phrases, these would never match.
_OTHER_FORMS = {
    "JSON": re.compile(r'^[\[{]\s*("|$)'),
    "sherpa's form": re.compile(r"▁|\s:[\d.]+\s|\s#\d*\.\d"),
    "NeMo's form": re.compile(r"^([^_]+)_\1(_|$)|^[^_]+_.*\s", re.I),
    "a quoted cell that runs past its line": re.compile(r'^"[^"]*$'),
}

_Weights = dict[str | Hotword, float | None]


def _refuse(path: str, number: int, text: str, cause: str) -> ValueError:
    return _lines.error_at(path, number, f"{_lines.quote(text)} {cause}; {_FORM}")


def _split_at_tabs(line: str) -> list[str]:
    phrase, weight, *alikes = map(_lists.unquote, line.split("\t"))
    rest = "\t".join(filter(None, alikes))
    if not weight and _lines.parse_number(rest) is not None:
        return [phrase, rest, ""]  # The tabs only line the weights up.
    return [phrase, weight, rest]


def _split_weights(
    path: str, lines: list[_lists.Line], has_digits: bool
) -> Iterator[tuple[int, str, str]]:
    """Yields each line's number, phrase and weight. A line with a tab stays whole."""
    matches = [_WEIGHTED.fullmatch(line) for _, line in lines]
    marks = {match[2] for match in matches if match}
    if "," in marks:  # In CSV, "Windows 11,3" has a weight too.
        pairs = zip(matches, lines, strict=True)
        matches = [match or _CSV_ROW.fullmatch(line) for match, (_, line) in pairs]
    lasts = [_LAST_NUMBER.fullmatch(line) for _, line in lines]
    is_column = all(x or y for x, y in zip(matches, lasts, strict=True))
    is_weight = is_column and not has_digits and not marks
    has_warned = False
    for (number, line), match, last in zip(lines, matches, lasts, strict=True):
        if match and match[3] and not is_column:
            cause = "ends in a number that may be a weight, but not every line does"
            raise _refuse(path, number, line, cause)
        if match and match.re is _CSV_ROW and re.match(r"\d{3}", match[4]):
            cause = "ends in a number whose comma may come before a weight"
            raise _refuse(path, number, line, cause)
        if last and not match and not has_warned and not re.fullmatch(QUOTED, line):
            has_warned = True
            _lists.warn(
                f"{path}, line {number}: a number after a space, as in "
                f"{_lines.quote(line)}, is taken as "
                f"{'a weight' if is_weight else 'part of the phrase'}; a tab after the "
                "phrase leaves no doubt"
            )
        if match:
            yield number, match[1].strip(), match[4]
        elif last and is_weight:
            yield number, last[1], last[2]
        else:
            yield number, line, ""


def _split(
    path: str, lines: list[_lists.Line], labels: Sequence[str]
) -> list[_lines.Row]:
    """Returns the phrase, weight and sound-alikes of lines that have no header."""
    written = _text.Normaliser.from_names(labels, None).characters if labels else "0"
    lines = [(n, re.sub(r"^ +|^\s+(?=[^\W\d])", "", x).rstrip(",; ")) for n, x in lines]
    split = list(_split_weights(path, lines, any(map(str.isdecimal, written))))
    # One name may have a comma or an underscore. On most lines, they part columns.
    has_columns = 2 * sum(bool(_COLUMN_MARK.search(x)) for _, x, _ in split) > len(
        split
    )
    is_nemos = "_" not in written and all("_" in x for _, x, _ in split)
    rows = []
    for number, text, weight in split:
        if "\t" not in text and not re.fullmatch(QUOTED, text):
            for name, form in _OTHER_FORMS.items():
                if form.search(text) or (is_nemos and name == "NeMo's form"):
                    raise _refuse(path, number, text, f"looks like {name}")
            _, *others = _COLUMN_MARK.split(text)
            if others and (has_columns or others[1:] or others[0][:1] != " "):
                raise _refuse(path, number, text, "may be several phrases or columns")
        rows.append((number, _split_at_tabs(f"{text}\t{weight}")))
    return rows


def _read_table(
    path: str, lines: list[str], *first: re.Pattern[str]
) -> list[_lines.Row] | None:
    """Returns the cells under `first`, and the phrase, weight and sound-alikes."""
    headings = (*first, PHRASE, WEIGHT, _ALIKES)
    either = re.compile(f"{WEIGHT.pattern}|{_ALIKES.pattern}", re.I)
    header = _lines.find_header(lines, PHRASE, *(first or [either]))
    if not header:
        return None
    rows = _lists.read_table(path, lines, header, *headings)
    # A column of "phrases" may hold an item's whole list in one cell.
    is_plural = any(PHRASE.fullmatch(x) and x[-1] in "sS" for x in header.cells)
    for number, (_, cell, *_) in rows if first and is_plural else ():
        if _COLUMN_MARK.search(cell) or _OTHER_FORMS["JSON"].search(cell):
            raise _refuse(path, number, cell, "may be several phrases")
    return rows


def _add(path: str, number: int, cells: list[str], hotwords: _Weights) -> None:
    phrase, cell, listed = cells
    phrase = " ".join(phrase.split())
    if not phrase:
        raise _lines.error_at(path, number, f"there is no phrase; {_FORM}")
    if (weight := _lines.parse_number(cell)) is None and cell:
        cause = f"the weight {_lines.quote(cell)} is not a number; {_FORM}"
        raise _lines.error_at(path, number, cause)
    alikes = list(filter(None, map(str.strip, re.split(r"[\t\n,;|]", listed))))
    hotword = Hotword(phrase, weight, alikes) if alikes else phrase
    if hotwords.setdefault(hotword, weight) != weight:
        cause = f"{_lines.quote(phrase)} has another weight on an earlier line"
        raise _lines.error_at(path, number, cause)


def _is_total(rows: list[_lines.Row]) -> bool:
    """Whether the last row is a spreadsheet's, with the sum of the other weights."""
    if len(rows) < 3 or not _TOTAL.fullmatch(rows[-1][1][0]):
        return False
    *weights, total = (_lines.parse_number(cells[1]) or 0 for _, cells in rows)
    return total != 0 and math.isclose(total, sum(weights), rel_tol=0.01)


def read_hotwords(path: _files.Path, *, labels: Sequence[str] = ()) -> _Weights:
    """Returns each line's phrase with its weight, or None for the decoder's.

    A phrase with sound-alikes is a `Hotword`.

    Args:
        path: A phrase a line. A weight may follow a tab, and sound-alikes a second.
        labels: The decoder's. A number after a space is a weight only if they have no
            digits, and every line has such a number.
    """
    path = os.fsdecode(path)
    lines = _lists.read(path)
    if (rows := _read_table(path, lines)) is None:
        filled = _lists.filled(path, lines)
        if filled and _TITLE.fullmatch(filled[0][1]):
            _lists.warn_of_title(path, *filled.pop(0))
        rows = _split(path, filled, labels)
    if _is_total(rows):
        number, cells = rows.pop()
        _lists.warn(
            f"{path}, line {number}: the row {cells[0]!r} is skipped as a total"
        )
    if not rows:
        _lists.warn(f"{path}: there are no hotwords")
    hotwords: _Weights = {}
    for number, cells in rows:
        _add(path, number, cells, hotwords)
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
    lines = _lists.read(path)
    if (rows := _read_table(path, lines, _references.ID_HEADING)) is None:
        filled = _lists.filled(path, lines)
        pairs = {n: m for n, x in filled if (m := _ITEM_LINE.fullmatch(x.lstrip(" ")))}
        if filled and not pairs:
            cause = "no line has both an id and a phrase, as 'call-7<TAB>New York' has"
            raise _lines.error_at(path, filled[0][0], cause)
        rests = [(n, match[2]) for n, match in pairs.items() if match[2].strip("\t,; ")]
        rows = [
            (number, [_lists.unquote(pairs[number][1]), *cells])
            for number, cells in _split(path, rests, labels)
        ]
    lists: dict[str, _Weights] = {}
    for number, (id, *cells) in rows:
        if not id:
            raise _lines.error_at(path, number, "there is no id")
        if any(cells):
            _add(path, number, cells, lists.setdefault(_references.key_of(id), {}))
    if not lists:
        _lists.warn(f"{path}: there are no hotwords")
    return _references.ById(lists)
