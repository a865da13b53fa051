"""Chooses the reading of a written text that is nearest to another text."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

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
_Slot = list[tuple[str, _Units]]  # Each alternative, with its units.
# From a place in the other text to the least cost of reaching it, and its choices.
_Row = dict[int, tuple[int, Any]]


def _places(slots: list[_Slot], other: _Units) -> list[int]:
    """Where in `other` each slot begins under the likeliest reading, and its end."""
    firsts = [slot[0][1] for slot in slots]
    ends, at = [0], 0
    for said, written in _edits.steps([x for units in firsts for x in units], other):
        at += bool(written)
        if said:
            ends.append(at)
    starts = itertools.accumulate(map(len, firsts[:-1]), initial=0)
    return [*(ends[start] for start in starts), len(other)]


def _stretches(slots: list[_Slot]) -> Iterator[range]:
    """The slots that have a choice, with those near them."""
    first = end = 0
    for at in (at for at, slot in enumerate(slots) if len(slot) > 1):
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


def _choose(slots: list[_Slot], places: list[int], other: _Units) -> list[str]:
    row: _Row = {places[0]: (0, None)}
    for slot, (start, end) in zip(slots, itertools.pairwise(places), strict=True):
        band = range(max(start - _BAND, places[0]), min(end + _BAND, places[-1]) + 1)
        row = _advance(row, None, other, band)
        best: _Row = {}
        for rank, (text, units) in enumerate(slot):
            own = row
            for unit in units:
                own = _advance(own, unit, other, band)
            for at, (cost, before) in own.items():
                if at not in best or cost + rank < best[at][0]:
                    best[at] = cost + rank, (text, before)
        row = best
    return _slots.unlinked(row[places[-1]][1])


def _nearest(
    text: _for_labels.WrittenText, other: str, split: Callable[[str], _Units]
) -> str:
    if not text.has_readings:
        return text.said()
    slots = [[(x, split(x)) for x in slot] for slot in text.slots()]
    units = split(other)
    places = _places(slots, units)
    chosen: list[str] = [slot[0][0] for slot in slots]
    for stretch in _stretches(slots):
        own = slots[stretch.start : stretch.stop]
        bounds = places[stretch.start : stretch.stop + 1]
        if [x for slot in own for x in slot[0][1]] != units[bounds[0] : bounds[-1]]:
            chosen[stretch.start : stretch.stop] = _choose(own, bounds, units)
    return text.said(chosen)


def comparer(decoder: _folding.HasLabels) -> Callable[[str, str], tuple[str, str]]:
    """Returns what folds a reference and a text, and reads their figures alike."""
    fold = _folding.normaliser(decoder).fold
    spoken = _for_labels.of_decoder(decoder)
    has_words = " " in fold("a b")

    def split(text: str) -> _Units:
        return list(_text.phrase_units(fold(text)) if has_words else fold(text))

    def compare(reference: str, text: str) -> tuple[str, str]:
        if spoken is not None:
            # A text has figures where a hotword came out as written.
            written = spoken.text(reference)
            text = _nearest(spoken.text(text), written.said(), split)
            reference = _nearest(written, text, split)
        return fold(reference), fold(text)

    return compare
