"""Reads pronunciation lexicons as CMUdict, Kaldi and torchaudio write them."""

import os
import re
from collections.abc import Collection, Sequence

from tensorflow_addons_like.ctc import _files
from tensorflow_addons_like.ctc.io import _lines

_COMMENT = re.compile(r";;;|#(\s|#|$)|sep=")
_VARIANT = re.compile(r"(?<=\S)\(\d+\)$")
_WORD_HEADING = re.compile(r"words?|entry|graphemes?|orthography", re.I)
_PHONES_HEADING = re.compile(r"phone(me)?s|pron(unciation)?s?|ipa|spelling", re.I)
# Kaldi's lexiconp_silprob.txt, and dictionaries for the Montreal aligner, have three
# numbers about silence after the pronunciation's probability.
_MOST_NUMBERS = 4


def _split(path: str, lines: list[str]) -> list[_lines.Row]:
    """Each row is a word and then its numbers and phones."""
    lines = ["" if _COMMENT.match(line.lstrip()) else line for line in lines]
    lines = _lines.pick_columns(path, lines, _WORD_HEADING, _PHONES_HEADING)
    for number, line in enumerate(lines, 1):
        if re.fullmatch(r"\t+[^\t]+", line.rstrip()):
            raise _lines.error_at(path, number, "there is no word before the tab")
    firsts = [line.split()[0] for line in lines if line.strip()]
    marks = [match[1] for x in firsts if (match := re.search(r".([,;])", x))]
    if 2 * len(marks) > len(firsts):
        table = _lines.split_rows(path, lines, max(",;", key=marks.count))
        rows = [(n, [cells[0], *" ".join(cells[1:]).split()]) for n, cells in table]
    else:
        rows = [(n, cells) for n, x in enumerate(lines, 1) if (cells := _cells(x))]
    for i, (_, cells) in enumerate(rows[: _lines.MAX_TITLE_LINES]):
        heads_phones = len(cells) == 2 and _PHONES_HEADING.fullmatch(cells[1])
        if heads_phones and _WORD_HEADING.fullmatch(cells[0]):
            return rows[i + 1 :]
    return rows


def _cells(line: str) -> list[str]:
    if "\t" not in line:
        return line.split()
    # A spreadsheet quotes some cells. Without the tab, a quote belongs to its word.
    word, *rest = [
        x[1:-1].replace('""', '"') if len(x) > 2 and x[0] == x[-1] == '"' else x
        for x in map(str.strip, line.strip().split("\t"))
    ]
    # Kaldi puts a tab after the probability. But "new york" before a tab is refused
    # for its space, and not read as "new".
    is_whole = any(rest) and not all(map(_probability, word.split()[1:]))
    return [*([word] if is_whole else word.split()), *" ".join(rest).split()]


def _without_notes(phones: list[str], labels: Collection[str]) -> list[str]:
    """Drops a comment at the end, or a number that tells homophones apart."""
    for i, phone in enumerate(phones):
        if phone.startswith("#") and phone not in labels and not phone.startswith("##"):
            return phones[:i]
    return phones


def read_lexicon(
    path: _files.Path, *, labels: Sequence[str] = ()
) -> dict[str, dict[tuple[str, ...], float]]:
    """Returns each word's pronunciations, each with its probability.

    Args:
        path: A word a line, then an optional probability, and its phones.
        labels: The decoder's. They tell a phone from a number or a comment.
    """
    path = os.fsdecode(path)
    known = frozenset(labels)
    lexicon: dict[str, dict[tuple[str, ...], float]] = {}
    rows = _split(path, list(_lines.read_lines(path)))
    # Then a first number that is a label too, such as 1, is a probability.
    all_weighted = all(x[2:] and _probability(x[1]) for _, x in rows) and any(
        cells[1] not in known for _, cells in rows
    )
    for number, (word, *rest) in rows:
        count = int(all_weighted)
        while (
            count < min(_MOST_NUMBERS, len(rest) - 1)
            and rest[count] not in known
            and rest[count][-1].isdigit()
            and _lines.parse_number(rest[count]) is not None
            and (all_weighted or not rest[count].isdigit())
        ):
            count += 1
        probability = _probability(rest[0]) if count else 1.0
        if not probability:
            cause = f"the probability {rest[0]} is not above 0 and at most 1"
            raise _lines.error_at(path, number, cause)
        if not (phones := tuple(_without_notes(rest[count:], known))):
            raise _lines.error_at(path, number, f"{_lines.quote(word)} has no phones")
        variants = lexicon.setdefault(_VARIANT.sub("", word), {})
        variants[phones] = max(probability, variants.get(phones, 0))
    if not lexicon:
        raise ValueError(f"{path}: there are no words")
    return lexicon


def _probability(cell: str) -> float | None:
    value = _lines.parse_number(cell)
    return value if value is not None and 0 < value <= 1 else None
