"""Which words of a language belong to one number when they stand together.

A bond is the words around a break inside a number: "twenty two", "hundred and two" or
"two point five". A phrase must not begin or end within one. Of those that begin at
one place the longest decides, and it may be one that does not bind: "hundred and two
hundred" is the end of one number and the whole of another.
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

# How the core knows a sound-alike for a bond, by whether it binds. See hotwords.h.
SIGNS = {True: "\ufdd0", False: "\ufdd0" * 2}

_Words = tuple[str, ...]
# Between them they have every word that begins or ends a number under a thousand.
_SMALL = (*range(1, 21), *range(30, 100, 10))
_HUNDREDS = range(100, 1000, 100)
# Chinese and Japanese count in 10,000s.
_SCALES = (10**3, 10**4, 10**6, 10**8, 10**9, 10**12)
# Of a scale, at the end of a range such as "ten thousand and twenty five thousand".
_MULTIPLES = (*range(1, 100), *range(100, 1000, 50))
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


def _scale_names(numerals: "Numerals") -> dict[int, set[str]]:
    """The words in which multiples end, such as "hundred", from the least scale up."""
    names: dict[int, set[str]] = {}
    for scale in 100, *_SCALES:
        # Where the scale comes first, as in Swahili, no two multiples end alike.
        endings = collections.Counter(
            word
            for n in range(2, 10)
            for word in {_words(x)[-1] for x in numerals.cardinals(n * scale)}
        )
        if new := {x for x, n in endings.items() if n > 1}.difference(*names.values()):
            names[scale] = new
    return names


@functools.lru_cache(maxsize=16)
def _never_after(numerals: "Numerals") -> dict[tuple[str, str], list[_Words]]:
    """Numbers that cannot go on from a scale's name, by that and their first word."""
    names = _scale_names(numerals)
    # One scale may count another, as in "two hundred and five thousand".
    counts = [x + y for x in (200, 300, 500) for y in range(3)]
    counting = {
        (word, words[-1])
        for n, zeros in itertools.product(counts, range(2, 13))
        for words in map(_words, numerals.cardinals(n * 10**zeros))
        for word in words[:-1]
    }
    numbers = collections.defaultdict(list)
    for scale in names:
        greater = {x for other in names if other > scale for x in names[other]}
        multiples: list[_Words] = []
        for n in _MULTIPLES:
            forms = map(_words, numerals.quantity(str(n * scale))[0])
            own = (x for x in forms if x[-1] in names[scale] and greater.isdisjoint(x))
            # Not in all of Finnish's two dozen cases.
            multiples += itertools.islice((x for x in own if x[1:]), 3)
        earlier = [x for other in names if other <= scale for x in sorted(names[other])]
        for name, words in itertools.product(earlier, multiples):
            if (name, words[-1]) not in counting:
                numbers[name, words[0]].append(words)
    return dict(numbers)


def undoing(bond: str, numerals: "Numerals") -> Iterator[str]:
    """The longer ones that begin with a bond, and do not bind."""
    words = _words(bond)
    for number in _never_after(numerals).get((words[0], words[-1]), ()):
        yield joined((*words, *number[1:]))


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
