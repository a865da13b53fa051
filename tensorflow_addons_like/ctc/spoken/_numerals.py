"""The ways to say one run of digits."""

import itertools
import re

from tensorflow_addons_like.ctc.spoken import _words
from tensorflow_addons_like.ctc.spoken._rules import NumberRules
from tensorflow_addons_like.ctc.spoken._slots import Slot, distinct, joined

# Past this, digits without separators are a code, and not a quantity.
_LONGEST_BARE_NUMBER = 12
_LONGEST_NUMBER = 18
# Days, centuries and years are written bare where they are said as ordinals.
_LAST_BARE_ORDINAL = 2100
_RUNS = re.compile(r"(\d)\1{0,2}")
_REPEATS = {2: "double", 3: "triple"}
# In speech, the "one" before a hundred or a thousand is shortened or left out.
_SHORT_ONES = {
    "en": ("^one (?=hundred|thousand|[a-z]+illion)", "a "),
    "de": ("^ein(?=hundert|tausend)", ""),
    "nl": ("^een(?=honderd|duizend)", ""),
    "ru": (r"^одн\w+ (?=тысяч|миллион)|^один (?=миллион)", ""),
    "sv": ("^ett?(?=hundra|tusen)", ""),
    "uk": (r"^одна (?=тисяч)", ""),
}


class Numerals:
    """Arguments are strings of ASCII digits."""

    def __init__(self, name: str) -> None:
        self.rules = NumberRules(name)
        language = name.split("_")[0]
        self.is_english = language == "en"
        self.signs = _words.SIGN_WORDS.get(language, {})
        one = _SHORT_ONES.get(language)
        self._short_one = one and (re.compile(one[0]), one[1])
        self.points = distinct((*self.rules.points, *self.signs.get(",", ())))
        zeros = sorted(self.rules.cardinals(0), key=lambda zero: not zero.isalpha())
        self._zeros = ("zero", "oh") if self.is_english else tuple(zeros[:2])
        self._digits = {str(n): self.rules.cardinals(n)[0] for n in range(1, 10)}
        # As German does. People and models part such a word in many ways.
        self.joins_words = " " not in self.rules.cardinals(121)[0]

    def words(self) -> Slot:
        """Those of which numbers are made, in lower case."""
        rounds = [digit * 10**zeros for zeros in range(2, 13) for digit in range(1, 10)]
        numbers = [*range(102), *rounds]
        forms = [x for number in numbers for x in self.ordinals(number)]
        forms += [x for number in numbers for x in self.cardinals(number)]
        if self.joins_words:  # Not in all of Finnish's two dozen cases.
            numbers = [*range(2100), *range(0, 10**4, 100), *range(0, 10**6, 1000)]
            forms += [x for number in numbers for x in self.cardinals(number)[:6]]
        forms += [x for year in range(1900, 2000) for x in self.rules.years(year)]
        forms += [*self._zeros, *self.points, *self.rules.minus]
        forms += [*_REPEATS.values()] * self.is_english
        return distinct(" ".join(forms).lower().split())

    def cardinals(self, number: int) -> Slot:
        return self._with_short_forms(self.rules.cardinals(number))

    def ordinals(self, number: int) -> Slot:
        return self._with_short_forms(self.rules.ordinals(number))

    def _with_short_forms(self, forms: Slot) -> Slot:
        if self._short_one is None:
            return forms
        one, short = self._short_one
        # Russian has two dozen cases and genders, which need not all come twice.
        return distinct((*forms[:8], *(one.sub(short, x) for x in forms)))

    def quantity(self, digits: str) -> list[Slot]:
        """As an amount, such as one with separators or a unit."""
        forms = self.cardinals(int(digits)) if len(digits) <= _LONGEST_NUMBER else ()
        if not forms:
            return self.digit_by_digit(digits)
        return [
            distinct((*forms, *self._hundreds(int(digits)), *self.in_pairs(digits)))
        ]

    def bare(self, digits: str, *, is_code: bool = False) -> list[Slot]:
        """Digits that may be an amount, a year or a code."""
        is_padded = digits[0] == "0" and len(digits) > 1
        if len(digits) > _LONGEST_BARE_NUMBER or (is_padded and len(digits) > 4):
            return self.digit_by_digit(digits)
        number = int(digits)
        amounts = self.cardinals(number)
        if not self.is_english and 0 < number <= _LAST_BARE_ORDINAL:
            amounts += self.ordinals(number)
        codes, pairs = self.as_codes(digits), self.in_pairs(digits)
        if is_padded or is_code:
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

    def in_pairs(self, digits: str) -> Slot:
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
