"""Chooses the reading of a written text that is nearest to another text."""

import itertools
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from tensorflow_addons_like.ctc import _folding, _text
from tensorflow_addons_like.ctc.spoken import _for_labels, _slots
from tensorflow_addons_like.ctc.tuning import _edits

# How many units a reading may stray from where the likeliest one is aligned, and how
# many plain words beside it are aligned again. They keep the time linear.
_BAND = 16
_MARGIN = 6
# Of readings with as few edits, the likelier wins.
_EDIT = 1 << 32

_Units = list[str]
# From a place in the other text to the least cost of reaching it, and its choices.
_Row = dict[int, tuple[int, Any]]
# The same for readings that the other text spells to the letter, by the offset at which
# they end. The offset at which they began comes last.
_Spelled = dict[int, tuple[int, Any, int]]


class _Slot(NamedTuple):
    texts: tuple[str, ...]
    units: list[_Units]  # Those of each text.
    is_read: bool  # False for a plain word.


def _letters(text: str) -> str:
    """One for each character but spaces and hyphens."""
    return "".join(c.lower()[0] for c in text if c not in " -")


class _Other:
    """The other text, which decides a reading's hyphens and capitals.

    Offsets count its `_letters`.
    """

    def __init__(self, folded: str, units: _Units, joins_words: bool) -> None:
        self.units = units
        self._joins_words = joins_words
        self._pieces = re.findall("[ -]*[^ -]", folded.rstrip(" -"))
        self._letters = _letters(folded)
        self.offsets = [0, *itertools.accumulate(len(_letters(x)) for x in units)]
        self.places = {x: at for at, x in reversed([*enumerate(self.offsets)])}

    def text(self, start: int, end: int) -> str:
        return "".join(self._pieces[start:end]).lstrip(" -")

    def end_of(self, units: _Units, letters: str, start: int) -> int | None:
        """Where a reading ends, if this text spells it from the offset on."""
        if not self._letters.startswith(letters, start):
            return None
        end = start + len(letters)
        if self._joins_words:
            return end
        own = self.text(start, end).replace("-", " ").split()
        has_breaks = [*map(len, own)] == [len(x) for x in units if x != "-"]
        return end if has_breaks and end in self.places else None


def _places(slots: list[_Slot], other: _Units) -> list[int]:
    """Where in `other` each slot begins under the likeliest reading, and its end."""
    firsts = [slot.units[0] for slot in slots]
    ends, at = [0], 0
    for said, written in _edits.steps([x for units in firsts for x in units], other):
        at += bool(written)
        if said:
            ends.append(at)
    starts = itertools.accumulate(map(len, firsts[:-1]), initial=0)
    return [*(ends[start] for start in starts), len(other)]


def _stretches(slots: list[_Slot]) -> Iterator[range]:
    """The slots that are readings, with those near them."""
    first = end = 0
    for at in (at for at, slot in enumerate(slots) if slot.is_read):
        if at - _MARGIN > end:
            yield range(first, end)
            first = at - _MARGIN
        end = min(at + 1 + _MARGIN, len(slots))
    yield range(first, end)


def _advance(row: _Row, unit: str | None, other: _Units, places: range) -> _Row:
    """A step of the edit distance. With no unit, only the other text moves on."""
    after: _Row = {}
    for at in places:
        best = row.get(at)
        if unit is not None:
            best = best and (best[0] + _EDIT, best[1])
            if beside := row.get(at - 1):
                cost = beside[0] + _EDIT * (unit != other[at - 1])
                best = best if best and best[0] <= cost else (cost, beside[1])
        if (left := after.get(at - 1)) and (not best or left[0] + _EDIT < best[0]):
            best = left[0] + _EDIT, left[1]
        if best:
            after[at] = best
    return after


def _spell(slot: _Slot, row: _Row, begun: _Spelled, other: _Other) -> _Spelled:
    """Goes on from each place, and from the slots before, which may end in a word."""
    # The last slot of such a run gets all its text, so shorter runs are preferred.
    starts = [(at, cost + 1, ("", x), first) for at, (cost, x, first) in begun.items()]
    starts += [
        (other.offsets[at], cost, before, other.offsets[at])
        for at, (cost, before) in row.items()
        # Only a run takes in a hyphen, or goes on in a word of Hangul.
        if not "".join(other.units[at : at + 1]).startswith("-")
    ]
    spelled: _Spelled = {}
    for rank, units in enumerate(slot.units):
        letters = _letters("".join(units))
        for start, cost, before, first in starts:
            end = other.end_of(units, letters, start)
            if end is not None and (
                end not in spelled or cost + rank < spelled[end][0]
            ):
                spelled[end] = cost + rank, before, first
    return dict(sorted(spelled.items(), key=lambda x: x[1][0])[: 4 * _BAND])


def _choose(slots: list[_Slot], places: list[int], other: _Other) -> list[str]:
    row: _Row = {places[0]: (0, None)}
    spelled: _Spelled = {}
    for slot, (start, end) in zip(slots, itertools.pairwise(places), strict=True):
        band = range(max(start - _BAND, places[0]), min(end + _BAND, places[-1]) + 1)
        row = _advance(row, None, other.units, band)
        spelled = _spell(slot, row, spelled, other) if slot.is_read else {}
        best: _Row = {}
        for offset, (cost, before, first) in list(spelled.items()):
            if (at := other.places.get(offset)) is None:
                continue
            if at in band:
                best[at] = cost, ((first, offset), before)
            else:
                del spelled[offset]
        for rank, (text, units) in enumerate(zip(slot.texts, slot.units, strict=True)):
            own = row
            for unit in units:
                own = _advance(own, unit, other.units, band)
            for at, (cost, before) in own.items():
                if at not in best or cost + rank < best[at][0]:
                    best[at] = cost + rank, (text, before)
        row = best
    row = _advance(row, None, other.units, range(min(row), places[-1] + 1))
    chosen = _slots.unlinked(row[places[-1]][1])
    return [x if isinstance(x, str) else other.text(*x) for x in chosen]


def _nearest(
    text: _for_labels.WrittenText, other: _Other, split: Callable[[str], _Units]
) -> str:
    slots = [
        _Slot(texts, [*map(split, texts)], is_read)
        for texts, is_read in zip(text.slots(), text.are_read(), strict=True)
    ]
    places = _places(slots, other.units)
    chosen = [slot.texts[0] for slot in slots]
    for stretch in _stretches(slots):
        own = slots[stretch.start : stretch.stop]
        bounds = places[stretch.start : stretch.stop + 1]
        likeliest = [x for slot in own for x in slot.units[0]]
        if likeliest != other.units[bounds[0] : bounds[-1]]:
            chosen[stretch.start : stretch.stop] = _choose(own, bounds, other)
    return text.said(chosen)


def comparer(decoder: _folding.HasLabels) -> Callable[[str, str], tuple[str, str]]:
    """Returns what folds a reference and a text, and reads their figures alike."""
    fold = _folding.normaliser(decoder).fold
    spoken = _for_labels.of_decoder(decoder)
    if spoken is None:
        return lambda reference, text: (fold(reference), fold(text))
    has_words, joins_words = " " in fold("a b"), spoken.joins_words

    def split(text: str) -> _Units:
        return list(_text.phrase_units(fold(text)) if has_words else fold(text))

    def nearest(text: _for_labels.WrittenText, other: str) -> str:
        if not text.has_readings:
            return text.said()
        return _nearest(text, _Other(fold(other), split(other), joins_words), split)

    def compare(reference: str, text: str) -> tuple[str, str]:
        # A text has figures where a hotword came out as written.
        written = spoken.text(reference)
        text = nearest(spoken.text(text), written.said())
        return fold(nearest(written, text)), fold(text)

    return compare
