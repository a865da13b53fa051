"""The runs of words that a path may leave out: notes, names, cues and passages."""

import bisect
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from tensorflow_addons_like.ctc import _script
from tensorflow_addons_like.ctc.align._words import Word

# What it costs to leave out a cue, in nats for each character. A right letter costs up
# to 2 in heavy noise. A wrong one costs 7 or more, or about 4 as part of a piece.
_CUE_COST = 3.0
# A word at the edge of an unspoken passage is as likely to be left out as said.
_EDGE_COST = _CUE_COST / 2
# An anchor may run past a passage's edge by chance, as over "of the".
_CHANCE_WORDS = 2
# This many misheard words may stand between a passage and the next anchor.
_MAX_EDGE_WORDS = 40


class Skip(NamedTuple):
    first: int
    end: int  # One past the last word.
    cost: float = 0.0  # In nats.


def _index(words: list[Word], offset: int) -> int:
    return bisect.bisect_left(words, offset, key=lambda word: word.offset)


def _due_size(words: list[Word]) -> int:
    return sum(len(x.text) for x in words if x.spelling.key and not x.is_optional)


def of_asides(text: str, words: list[Word]) -> list[Skip]:
    """Also marks their words as optional."""
    skips = [Skip(i, i + 1) for i, word in enumerate(words) if word.is_optional]
    for begin, end, is_name in _script.asides(text):
        skips.append(skip := Skip(_index(words, begin), _index(words, end)))
        for word in words[skip.first : skip.end]:
            word.is_optional, word.is_name = True, is_name
    # A frame takes only a few skips, so a row of them gets one for all.
    end = 0
    for may_be_silent, run in itertools.groupby(
        words if skips else (), lambda word: word.is_optional or not word.spelling.key
    ):
        first, end = end, end + len(list(run))
        if may_be_silent and (
            own := [i for i in range(first, end) if words[i].is_optional]
        ):
            skips.append(Skip(own[0], own[-1] + 1))
    return list(dict.fromkeys(skips))


def cue_ranges(text: str, words: list[Word]) -> Iterator[tuple[int, int]]:
    """Each cue's first word, and one past its last."""
    starts = text.cue_starts if isinstance(text, _script.Script) else ()
    return itertools.pairwise(_index(words, start) for start in (*starts, len(text)))


def of_cues(text: str, words: list[Word]) -> Iterator[Skip]:
    for first, end in cue_ranges(text, words):
        if size := _due_size(words[first:end]):
            yield Skip(first, end, _CUE_COST * size)


def _edge_size(words: Iterator[Word], letters: int) -> int:
    """How many of the words can have been heard as so many letters."""
    sizes = (len(word.text) for word in itertools.islice(words, _MAX_EDGE_WORDS))
    fitting = sum(size <= 2 * letters for size in itertools.accumulate(sizes))
    return min(fitting + 2 * _CHANCE_WORDS, _MAX_EDGE_WORDS)


def of_passage(words: list[Word], first: int, end: int, heard: int) -> list[Skip]:
    """Marks a passage as unspoken, but lets the search find where it begins and ends.

    `heard` is the number of letters that the frames have in its place.
    """
    first, end = max(first - _CHANCE_WORDS, 0), min(end + _CHANCE_WORDS, len(words))
    inside = range(first, end)
    left = _edge_size((words[i] for i in inside), heard) if first else 0
    right = _edge_size((words[i] for i in inside[::-1]), heard) * (end < len(words))
    if left + right > len(inside):
        left = len(inside) * left // (left + right)
        right = len(inside) - left
    low, high = first + left, end - right
    for word in words[low:high]:
        word.is_unspoken = True
    ranges = [(i, low) for i in range(first, low)]
    ranges += [(high, i + 1) for i in range(high, end)]
    return [Skip(*x, _EDGE_COST * _due_size(words[slice(*x)])) for x in ranges]
