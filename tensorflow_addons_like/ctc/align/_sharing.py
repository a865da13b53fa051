"""Shares the speech in a gap among the words that the labels cannot spell."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# A digit or a sign is said in about this many letters, in most languages.
_LETTERS_PER_SIGN = 5
# The costs of a way to share. Half or twice any of them does about as well.
_LENGTH = 2.0  # For the squared log of how far a word is off its likely size.
_PAUSE = 3.0  # For the log of how far a pause inside a word is over a fluent one.
_SPLIT = 3.0  # For a cut inside a word that was heard.
_STRAY = 1.5  # For each letter that goes to no word.
_EMPTY = 10.0  # For a word that gets nothing.
# A fluent pause is at most this many usual steps from label to label: half a second.
_FLUENT = 8
# A word's edge is sought this many labels to either side of its share, at the least.
_MIN_REACH = 64
_CELLS = 1 << 20
# Beside a free end, the words take at most this many times their likely size.
_MAX_STRETCH = 2


class Heard(NamedTuple):
    """A label in a gap."""

    start: int
    end: int
    size: int  # In bytes.
    opens_word: bool


def _likely_size(word: str) -> int:
    """In bytes, which even out letters, syllables and ideographs."""
    signs = sum(not c.isalpha() for c in word.strip(".,;:!?\"'()"))
    return max(_LETTERS_PER_SIGN * signs + sum(map(str.isalpha, word)), 1)


def _sums(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.concatenate([[0], np.cumsum(values)])


def share(
    words: Sequence[str],
    heard: Sequence[Heard],
    pace: float,
    free: tuple[bool, bool] = (False, False),
) -> list[tuple[int, int] | None]:
    """Gives each word its frames, or None if nothing is left for it.

    Each takes a run of labels, of about its size and without a long pause. Stray
    labels may go to none.

    Args:
        pace: The usual number of frames from one label to the next.
        free: Whether other speech may come before the words, and after them.
    """
    likely = np.array([_likely_size(word) for word in words], float)
    if free[0] != free[1]:
        most = int(_MAX_STRETCH * likely.sum())
        heard = heard[-most:] if free[0] else heard[:most]
    if not heard:
        return [None] * len(words)
    starts, ends, sizes, opens = np.array(heard, float).T
    count = len(heard)
    # These are by cut. Cut i lies before label i.
    said = _sums(sizes)
    pauses = np.concatenate([[0], starts[1:] - ends[:-1], [0]]) / (pace * _FLUENT)
    to_join = _PAUSE * np.log(np.maximum(pauses, 1))
    to_cut = _SPLIT * np.concatenate([[0], 1 - opens[1:], [0]]) * (pauses <= 1)
    joined = _sums(to_join)
    reach = max(_MIN_REACH, int((_CELLS / len(words)) ** 0.5) // 2)
    middles = np.searchsorted(said, _sums(likely) / likely.sum() * said[-1])
    bands = [np.arange(max(x - reach, 0), min(x + reach, count) + 1) for x in middles]

    # Dropping the labels between two cuts costs the difference of these.
    dropped = _STRAY * said
    costs = dropped[bands[0]] * (not free[0])
    choices = []
    for size, begins, stops in zip(likely, bands, bands[1:], strict=False):
        taken = said[stops] - said[begins, None]
        table = _LENGTH * np.log(np.maximum(taken, 1) / size) ** 2
        inner = joined[stops] - joined[begins + 1, None]
        table += inner + to_cut[begins, None] + to_cut[stops]
        table = costs[:, None] + np.where(taken > 0, table, _EMPTY)
        table[taken < 0] = np.inf
        ending = table.min(axis=0) - dropped[stops]
        least = np.minimum.accumulate(ending)
        own = np.maximum.accumulate(np.where(ending == least, np.arange(len(stops)), 0))
        choices.append((begins[table.argmin(axis=0)[own]], stops[own]))
        costs = least + dropped[stops]

    cut = int(bands[-1][np.argmin(costs)]) if free[1] else count
    spans: list[tuple[int, int] | None] = []
    for (begins, stops), band in zip(choices[::-1], bands[::-1], strict=False):
        cut, stop = (int(x[cut - band[0]]) for x in (begins, stops))
        spans.append((heard[cut].start, heard[stop - 1].end) if cut < stop else None)
    return spans[::-1]
