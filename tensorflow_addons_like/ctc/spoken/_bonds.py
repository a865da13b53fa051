"""Which words of a language belong to one number when they stand together.

A bond is the words around a break inside a number: "twenty two", "hundred and two" or
"two point five". A phrase must not begin or end within one.
"""

import collections
import functools
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from tensorflow_addons_like.ctc import _text
from tensorflow_addons_like.ctc.spoken._slots import joined

if TYPE_CHECKING:  # It is slow to import.
    from tensorflow_addons_like.ctc.spoken._numerals import Numerals

# The core takes a sound-alike that begins with it for a bond. See hotwords.h.
SIGN = "\ufdd0"

_Words = tuple[str, ...]
# Between them they have every word that begins or ends a number under a thousand.
_SMALL = (*range(1, 21), *range(30, 100, 10))
_HUNDREDS = range(100, 1000, 100)
# Chinese and Japanese count in 10,000s.
_SCALES = (10**3, 10**4, 10**6, 10**8, 10**9, 10**12)
_FIRST_IDEOGRAPH, _FIRST_HANGUL = "\u3400", "\uac00"
# Only digits, and no year.
_BARE_NUMBER = re.compile(r"(?!(19|20)\d\d$)\d+")


def _words(text: str) -> _Words:
    """Each ideograph is a word."""
    return tuple(
        x
        for word in text.lower().split()
        for x in (word if _FIRST_IDEOGRAPH <= word[0] < _FIRST_HANGUL else [word])
    )


def _amounts(numerals: "Numerals") -> Iterator[str]:
    """Spoken numbers, in which each pair of words that can meet does."""
    heads = (*_SMALL, *_HUNDREDS)
    amounts = {*range(100), *(x + y for x in _HUNDREDS for y in (0, *_SMALL))}
    amounts |= {scale * x for scale in _SCALES for x in heads}
    # After "thousand" and "thousands", in each of the forms of Slavic languages.
    amounts |= {scale * n + x for scale in _SCALES for n in (1, 2, 5) for x in heads}
    for number in sorted(amounts):
        yield from numerals.cardinals(number)
        yield from numerals.ordinals(number)
        yield from numerals.rules.in_parts(number)
    for first in _SMALL:  # As "twelve hundred".
        yield from numerals.quantity(f"{first}00")[0]
    digits = [x for digit in range(10) for x in numerals.as_codes(str(digit))]
    for whole in (0, *_SMALL, 100, 1000):
        for parts in itertools.product(
            numerals.cardinals(whole)[:1], numerals.points, digits
        ):
            yield joined(parts)


def _rows(numerals: "Numerals") -> Iterator[str]:
    """Numbers that are said as smaller ones in a row."""
    for first, second in itertools.product(range(10), repeat=2):
        yield from numerals.as_codes(f"{first}{second}")
    # Years, times and prices, as "nineteen ninety" and "nine oh five".
    for first, second in itertools.product(_SMALL, repeat=2):
        yield from numerals.in_pairs(f"{first}{second:02}")


class _Bonds:
    def __init__(self, samples: Iterable[str]) -> None:
        numbers = list(map(_words, dict.fromkeys(samples)))
        # A word such as "and" ends no number, and binds only between two that do.
        last = {words[-1] for words in numbers}
        bonds: dict[_Words, None] = {}
        for words in numbers:
            ends = sorted({0, *(i for i, word in enumerate(words) if word in last)})
            bonds.update((words[i : j + 1], None) for i, j in itertools.pairwise(ends))
        self._going_into: dict[str, list[str]] = collections.defaultdict(list)
        self._going_on_from: dict[str, list[str]] = collections.defaultdict(list)
        for bond in bonds:
            for before, after in itertools.pairwise(bond):
                self._going_into[after].append(joined(bond))
                self._going_on_from[before].append(joined(bond))

    def around(self, reading: str) -> list[str]:
        """Those that may reach across either end of a spoken phrase."""
        words = _words(reading.replace("-", " "))
        if not words:
            return []
        firsts, lasts = [words[0]], [words[-1]]
        if _text.is_unspaced(words[0][0]):  # Nothing shows where its word ends.
            firsts = [x for x in self._going_into if words[0].startswith(x)]
        if _text.is_unspaced(words[-1][-1]):
            lasts = [x for x in self._going_on_from if words[-1].endswith(x)]
        return [
            *(x for word in firsts for x in self._going_into.get(word, ())),
            *(x for word in lasts for x in self._going_on_from.get(word, ())),
        ]


@functools.lru_cache(maxsize=16)
def _of_language(numerals: "Numerals", *, with_rows: bool) -> _Bonds:
    rows = _rows(numerals) if with_rows else ()
    return _Bonds(itertools.chain(_amounts(numerals), rows))


def around(phrase: str, readings: Iterable[str], numerals: "Numerals") -> Iterator[str]:
    """Those that may reach across either end of a phrase.

    Two numbers in a row may be one, as "three twenty" is. But a name or a year often
    stands beside a number, as in "Q3 2020", so only a bare number is bound by that.
    """
    with_rows = _BARE_NUMBER.fullmatch(phrase) is not None
    for reading in readings:
        yield from _of_language(numerals, with_rows=with_rows).around(reading)
