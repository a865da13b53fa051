"""The ways to say one run of digits."""

import itertools
import re
from collections.abc import Iterable

from tensorflow_addons_like.ctc.spoken import _words
from tensorflow_addons_like.ctc.spoken._rules import NumberRules, distinct, joined
from tensorflow_addons_like.ctc.spoken._words import Slot

# Past this, digits without separators are a code, and not a quantity.
_LONGEST_BARE_NUMBER = 12
_LONGEST_NUMBER = 18
# Days, centuries and years are written bare where they are said as ordinals.
_LAST_BARE_ORDINAL = 2100
_RUNS = re.compile(r"(\d)\1{0,2}")
_REPEATS = {2: "double", 3: "triple"}
_ONE_OF_A_SCALE = re.compile(r"one (?=hundred|thousand|[a-z]+illion)")


def flattened(slots: Iterable[Slot], most: int) -> Slot:
    """The readings of the slots that stray least from their first alternatives."""
    best: list[tuple[int, tuple[str, ...]]] = [(0, ())]
    for slot in slots:
        longer = [
            (cost + rank, (*said, x))
            for cost, said in best
            for rank, x in enumerate(slot[:most])
        ]
        best = sorted(longer, key=lambda reading: reading[0])[:most]
    return distinct(joined(said) for _, said in best)


def either(*ways: list[Slot]) -> list[Slot]:
    """One slot for ways to say the same thing that have no common parts."""
    return [distinct(x for way in ways for x in flattened(way, 12 // len(ways)))]


class Numerals:
    """Arguments are strings of ASCII digits."""

    def __init__(self, name: str) -> None:
        self.rules = NumberRules(name)
        language = name.split("_")[0]
        self.is_english = language == "en"
        self.signs = _words.SIGN_WORDS.get(language, {})
        self.points = distinct((*self.rules.points, *self.signs.get(",", ())))
        zeros = sorted(self.rules.cardinals(0), key=lambda zero: not zero.isalpha())
        self._zeros = ("zero", "oh") if self.is_english else tuple(zeros[:2])
        self._digits = {str(n): self.rules.cardinals(n)[0] for n in range(1, 10)}

    def cardinals(self, number: int) -> Slot:
        return self._with_english_forms(self.rules.cardinals(number))

    def ordinals(self, number: int) -> Slot:
        return self._with_english_forms(self.rules.ordinals(number))

    def _with_english_forms(self, forms: Slot) -> Slot:
        if not self.is_english:
            return forms
        return (*forms, *(f"a {x[4:]}" for x in forms if _ONE_OF_A_SCALE.match(x)))

    def quantity(self, digits: str) -> list[Slot]:
        """As an amount, such as one with separators or a unit."""
        forms = self.cardinals(int(digits)) if len(digits) <= _LONGEST_NUMBER else ()
        if not forms:
            return self.digit_by_digit(digits)
        return [distinct((*forms, *self._hundreds(int(digits)), *self._pairs(digits)))]

    def bare(self, digits: str, *, is_code: bool = False) -> list[Slot]:
        """Digits that may be an amount, a year or a code."""
        is_padded = digits[0] == "0" and len(digits) > 1
        if len(digits) > _LONGEST_BARE_NUMBER or (is_padded and len(digits) > 4):
            return self.digit_by_digit(digits)
        number = int(digits)
        amounts = self.cardinals(number)
        if not self.is_english and 0 < number <= _LAST_BARE_ORDINAL:
            amounts += self.ordinals(number)
        codes, pairs = self.as_codes(digits), self._pairs(digits)
        if is_padded or (len(digits) > 4 and is_code):
            forms = (*codes, *pairs, *amounts)
        elif 1100 <= number <= _LAST_BARE_ORDINAL:
            forms = (*self.years(digits), *amounts, *pairs, *codes)
        else:
            forms = (*amounts, *pairs, *codes)
        return [distinct((*forms, *self._hundreds(number)))]

    def years(self, digits: str) -> Slot:
        return self.rules.years(int(digits)) or self.as_codes(digits)[:1]

    def as_codes(self, digits: str) -> Slot:
        """A short string, said digit by digit."""
        plain = [self._spelled(digits, zero) for zero in self._zeros]
        if self.is_english and any(a == b for a, b in itertools.pairwise(digits)):
            runs = [x[0] for x in _RUNS.finditer(digits)]
            plain += [
                " ".join(self._repeated(x, zero) for x in runs) for zero in self._zeros
            ]
        return distinct(plain)

    def digit_by_digit(self, digits: str) -> list[Slot]:
        return [self.as_codes(run[0]) for run in _RUNS.finditer(digits)]

    def decimals(self, digits: str) -> list[Slot]:
        """What follows the decimal mark."""
        if len(digits) > 3:
            return self.digit_by_digit(digits)
        zeros = [self._zeros[0]] * (len(digits) - len(digits.lstrip("0")))
        whole = tuple(joined([*zeros, x]) for x in self.rules.cardinals(int(digits)))
        codes = self.as_codes(digits)
        return [distinct(codes + whole if int(digits) else codes)]

    def _spelled(self, digits: str, zero: str) -> str:
        return joined(self._digits.get(digit, zero) for digit in digits)

    def _repeated(self, run: str, zero: str) -> str:
        return joined((_REPEATS.get(len(run), ""), self._digits.get(run[0], zero)))

    def _pairs(self, digits: str) -> Slot:
        """323 as "three twenty three", and 2005 as "twenty oh five"."""
        if not self.is_english or len(digits) not in (3, 4) or digits.endswith("00"):
            return ()
        return (f"{self.pair(digits[:-2])} {self.pair(digits[-2:])}",)

    def pair(self, digits: str) -> str:
        if digits[0] == "0":
            return self._spelled(digits, self._zeros[-1])
        return self.rules.cardinals(int(digits))[0]

    def _hundreds(self, number: int) -> Slot:
        """1250 as "twelve hundred fifty"."""
        if not (self.is_english and 1000 < number < 10000 and number % 1000 >= 100):
            return ()
        head = f"{self.pair(str(number // 100))} hundred"
        if number % 100 == 0:
            return (head,)
        tail = self.pair(str(number % 100))
        return f"{head} {tail}", f"{head} and {tail}"
