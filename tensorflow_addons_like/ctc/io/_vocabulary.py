"""Reads the words that a decoder may write."""

import os
import re

from tensorflow_addons_like.ctc import _files, _native, _text
from tensorflow_addons_like.ctc.io import _lines, _lists

# What follows a word in a table of counts, and a pronunciation's number.
_COUNTS = re.compile(
    rf"(,?\s+|[;|]\s*|(?<!\d),){_lists.NUMBER}([\s;,]+{_lists.NUMBER})*$"
)
_JOINED = re.compile(r'[^\W\d]"?[,;]"?[^\W\d]')
_VARIANT = re.compile(r"(?<=\S)\(\d+\)$")
# As in ARPAbet, IPA or pinyin with tones, and perhaps with Kaldi's mark of position.
_PHONE = re.compile(r"([^\W\d_]{1,2}|[a-zA-Z]{1,6}\d|.?[^a-zA-Z]{1,3})(_[BEIS])?")


def _is_spelling(word: str, rest: list[str]) -> bool:
    """Whether a lexicon's line gives the word's own letters or pieces."""
    word, spelled = (re.sub(r"[\W_Ġ]", "", x) for x in (word, "".join(rest)))
    return _native.caseless(word) == _native.caseless(spelled)


def _without_counts(line: str) -> str:
    line = line.strip().rstrip("\t,; ")
    return _lists.unquote(_COUNTS.sub("", line)) or line


def read_vocabulary(path: _files.Path) -> list[str]:
    """Returns the words of a list, a table of counts, or a lexicon that spells them."""
    path = os.fsdecode(path)
    lines = _lists.read(path)
    if header := _lines.find_header(lines, _lists.PHRASE, _lists.COUNT):
        table = _lists.read_table(path, lines, header, _lists.PHRASE)
        entries = [(number, word) for number, (word,) in table]
    else:
        entries = [(n, _without_counts(x)) for n, x in _lists.filled(path, lines)]
    rows = [(number, cells) for number, x in entries if (cells := x.split())]
    if not rows:
        raise ValueError(f"{path}: there are no words")
    if 2 * len(joined := [x for x in rows if _JOINED.search(x[1][0])]) > len(rows):
        cause = (
            f"{_lines.quote(joined[0][1][0])} may be several words or columns; write a "
            "word a line, or begin with the header 'word,count'"
        )
        raise _lines.error_at(path, joined[0][0], cause)
    long = [(n, x) for n, x in rows if x[1:] and not _is_spelling(x[0], x[1:])]
    # A lexicon may give a probability before the phones.
    rests = [
        x for _, cells in long for x in cells[1:] if _lines.parse_number(x) is None
    ]
    phones = sum(bool(_PHONE.fullmatch(cell)) for cell in rests)
    is_lexicon = 2 * len(long) > len(rows) and phones > 0.9 * len(rests)
    is_table = is_lexicon or 2 * len(long) < sum(len(cells) > 1 for _, cells in rows)
    words = [_VARIANT.sub("", _lists.unquote(cells[0])) for _, cells in rows]
    if long and (is_lexicon or not is_table):
        place = f"{path}, line {long[0][0]}: {_lines.quote(' '.join(long[0][1]))}"
        if is_lexicon:
            _lists.warn(
                f"{place} is a word with its phones, but a vocabulary's words are "
                "spelled by their letters; for labels that are phones, pass "
                "lexicon=FILE instead"
            )
        else:
            _lists.warn(
                f"{place} is running text, so each of its words is allowed, and no "
                "other; to favour a text, build a model of it and pass lm=MODEL instead"
            )
            every = (word for _, cells in rows for word in cells)
            words = [x for word in every for x in (word, _without_marks(word)) if x]
    elif 2 * len(clauses := [x for x in rows if _is_clause(x[1][0])]) > len(rows):
        _lists.warn(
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
