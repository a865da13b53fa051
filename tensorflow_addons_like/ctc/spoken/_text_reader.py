"""Finds the words that are not said as written, and what their neighbours add."""

import functools
import re
from collections.abc import Sequence

from tensorflow_addons_like.ctc.spoken import _english, _words
from tensorflow_addons_like.ctc.spoken._numerals import Numerals
from tensorflow_addons_like.ctc.spoken._slots import CURRENCIES, SIGNS, Slot, distinct
from tensorflow_addons_like.ctc.spoken._word_reader import (
    Context,
    WordReader,
    simplified,
)

_Readings = tuple[Slot, ...]
_EDGES = "|.,:'/–- "
_FIGURE = re.compile(rf"[\d{SIGNS}]")
_TAG = re.compile(r"<.+>")
_ROMAN = re.compile(
    r"((?=[IVXLCM])M{0,2}(?:CM|CD|D?C{0,3})(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3}))"
    r"('s|e|er|ème)?"
)
_ROMAN_VALUES = dict(zip("IVXLCDM", (1, 5, 10, 50, 100, 500, 1000), strict=True))
_FIRST_GROUP = re.compile(rf"[|{CURRENCIES}+-]*([1-9]\d{{0,2}})")
_LATER_GROUP = re.compile(r"\d{3}(?![\d:/-]|[.,]\d{3})")
_MOST_GROUPS = 6
_PRICE = re.compile(rf"([{CURRENCIES}])(?:[\d.,–-]*\d)?$")
_CLOCK = re.compile(r"\|*([01]?\d|2[0-4])[.:]([0-5]\d)")
_MONTHS = frozenset((*_words.MONTHS, *_words.SHORT_MONTHS))
_ABBREVIATIONS = frozenset(
    form
    for table in (_words.TITLES, _words.SHORTENED, _words.BEFORE_NUMBERS, _words.UNITS)
    for key in table
    for form in (key, key.upper())
)


def _roman_value(numeral: str) -> int:
    values = [_ROMAN_VALUES[letter] for letter in numeral]
    pairs = zip(values, [*values[1:], 0], strict=True)
    return sum(-value if value < following else value for value, following in pairs)


class TextReader:
    def __init__(self, name: str) -> None:
        self._name = name
        self.numerals = Numerals(name)
        self._simple = functools.lru_cache(maxsize=1 << 16)(simplified)
        self._kind = functools.lru_cache(maxsize=1 << 16)(self._kind_anew)
        self._figure = functools.lru_cache(maxsize=1 << 14)(self._figure_anew)

    def read(self, words: Sequence[str]) -> list[_Readings | None]:
        entries: list[_Readings | None] = [None] * len(words)
        end = 0
        for at, kind in enumerate(map(self._kind, words)):
            if not kind or at < end:
                continue
            if kind == "figure":
                amount = self._clock(words, at) or self._amount(words, at)
                end = at + len(amount)
                entries[at:end] = amount
            elif kind == "roman":
                entries[at] = self._roman(words, at)
            else:
                entries[at] = self._abbreviation(words, at)
        return entries

    def _kind_anew(self, word: str) -> str:
        """Empty for a word that is said as written, wherever it stands."""
        simple = word if word.isalpha() else simplified(word)
        if _FIGURE.search(simple):
            return "" if _TAG.fullmatch(word) else "figure"
        core = simple.strip(_EDGES)
        if self.numerals.is_english and core in _ABBREVIATIONS:
            return "abbreviation"
        return "roman" if _ROMAN.fullmatch(core) else ""

    def _at(self, words: Sequence[str], at: int) -> str:
        return self._simple(words[at]) if 0 <= at < len(words) else ""

    def _clock(self, words: Sequence[str], at: int) -> list[_Readings | None]:
        """Reads "14.30 Uhr", whose last word is said before the minutes."""
        hours = _words.AFTER_TIME.get(self._name.split("_")[0])
        if self._at(words, at + 1).rstrip(_EDGES) != hours:
            return []
        time = _CLOCK.fullmatch(self._at(words, at))
        slots = time and self._figure(f"{time[1]}:{time[2]}", Context())
        return [slots[:1], slots[1:]] if slots else []

    def _amount(self, words: Sequence[str], first: int) -> list[_Readings | None]:
        """Reads a figure with the rest of its amount, as in "$ 1 500 million"."""
        word = self._at(words, first)
        price = _PRICE.search(word)
        has_digits = word[-1].isdigit()
        is_lone_sign = (
            price is not None
            and not has_digits
            and self._at(words, first + 1)[:1].isdigit()
            and not self._at(words, first - 1)[-1:].isdigit()
        )
        start = first + is_lone_sign
        groups = self._groups(words, start)
        last = start + max(len(groups) - 1, 0)
        scale = self._at(words, last + 1).rstrip(_EDGES).lower()
        has_scale = len(scale) > 1 and scale in _words.SCALES
        if price and has_scale and self._at(words, last)[-1].isdigit():
            last += self.numerals.is_english
        entries = []
        for at in range(first, last + 1):
            context = Context(
                self._before(words, at),
                self._after(words, at),
                price[1] if price and at > first else "",
                at < last,
                groups[at - start] if 0 <= at - start < len(groups) else (),
            )
            entries.append(self._figure(self._at(words, at), context))
        if is_lone_sign and price:
            names = ("", *self.numerals.signs.get(price[1], ()))
            entries[0] = (*(entries[0] or ()), names)
        return entries

    def _figure_anew(self, word: str, context: Context) -> _Readings | None:
        slots = WordReader(self.numerals, self._name, word, context).read()
        return tuple(slots) or None

    def _before(self, words: Sequence[str], at: int) -> str:
        word = self._at(words, at - 1).lstrip(_EDGES)
        if word[-1:].isdigit():
            return "number"
        if word in ("No.", "no.", "number", "Number", "#", "№"):
            return "code"
        is_month = word in _MONTHS or word.removesuffix(".") in _words.SHORT_MONTHS
        return "month" if is_month else ""

    def _after(self, words: Sequence[str], at: int) -> str:
        word = self._at(words, at + 1).rstrip(_EDGES)
        if word in _MONTHS and self._at(words, at)[-1:].isalnum():
            return "month"
        return word if word and word in CURRENCIES else "word" * bool(word)

    def _groups(self, words: Sequence[str], first: int) -> list[Slot]:
        """Each word's share of a number such as "2 500 000". Empty for another."""
        head = _FIRST_GROUP.fullmatch(self._at(words, first))
        if not head or self._before(words, first) == "month":
            return []
        groups = [head[1]]
        while more := _LATER_GROUP.match(word := self._at(words, first + len(groups))):
            groups.append(more[0])
            if word != more[0] or len(groups) > _MOST_GROUPS:
                break
        numerals = self.numerals
        if not 1 < len(groups) <= _MOST_GROUPS:
            return []
        if not numerals.cardinals(int("".join(groups))):
            return []
        # In English, "555 123" is more often two numbers.
        is_sure = not numerals.is_english or any(x[0] == "0" for x in groups)
        slots, total = [], 0
        for index, digits in enumerate(groups):
            share = int(digits) * 1000 ** (len(groups) - 1 - index)
            heads = numerals.cardinals(total) if total else ()
            total += share
            # What the whole adds may have a link, as "and" in "two thousand and five".
            added = [
                whole.removeprefix(said).strip()
                for whole in numerals.cardinals(total)
                for said in heads
                if whole.startswith(said)
            ]
            together = (*added, *numerals.cardinals(share)) if share else ("",)
            apart = (*numerals.cardinals(int(digits))[:1], *numerals.as_codes(digits))
            slots.append(distinct(together + apart if is_sure else apart + together))
        return slots

    def _abbreviation(self, words: Sequence[str], at: int) -> _Readings | None:
        word = self._at(words, at).lstrip(_EDGES)
        letters = word.rstrip(_EDGES)
        before, after = self._at(words, at - 1), self._at(words, at + 1)
        forms = _english.abbreviation(
            letters,
            has_stop=word.startswith(".", len(letters)),
            after_number=before[-1:].isdigit(),
            after_one=before.lstrip(_EDGES) == "1",
            before_number=after[:1].isdigit(),
        )
        # "Baker St." ends a name, and "St. Louis" begins one.
        follows_name = before.isalnum() and not before[0].islower()
        leads_name = after[:1].isupper() and not word.endswith(",")
        if forms and follows_name and not leads_name:
            forms = distinct((*_words.STREETS.get(letters.capitalize(), ()), *forms))
        return (forms,) if forms else None

    def _roman(self, words: Sequence[str], at: int) -> _Readings | None:
        match = _ROMAN.fullmatch(self._at(words, at).strip(_EDGES))
        assert match is not None
        letters, ending = match[1], match[2] or ""
        numerals, before = self.numerals, self._at(words, at - 1).lstrip(_EDGES)
        is_heading = before.lower().removesuffix(".") in _words.HEADINGS
        if before.endswith(".") and before.lower() != "vol.":
            is_heading = False
        is_ruler = before.istitle() and before.lower() in _words.RULERS
        if letters == "I":  # Mostly the pronoun, as in "the part I like".
            is_heading &= before[:1].isupper()
        is_sure = len(letters) > 1 and set(letters) <= set("IVX")
        if len(letters) == 1 and not (is_heading or is_ruler):
            return None
        # Words such as "Le", "MIX" and "CD" are no numerals.
        if not (is_sure or is_heading or is_ruler or (len(letters) > 3 and not ending)):
            return None
        if ending and (ending == "'s") != numerals.is_english:
            return None
        number = _roman_value(letters)
        plain, nth = numerals.cardinals(number), numerals.ordinals(number)
        if numerals.is_english:
            plain = distinct((*numerals.rules.years(number), *plain))
            nth = (f"the {nth[0]}", nth[0])
            is_name = before.istitle() and before.isalpha() and not is_heading
            forms = [x + ending for x in (nth + plain if is_name else plain + nth)]
        else:
            forms = [*nth, *plain] if ending else [*plain, *nth]
        written = (letters + ending, " ".join(letters) + ending)
        # "IV" on its own may be a drip, and "the war I saw" has a pronoun.
        is_first = not (is_heading or ending or before.istitle())
        is_first &= numerals.is_english
        return (distinct((*written, *forms) if is_first else (*forms, *written)),)
