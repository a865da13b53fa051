"""The ways to say one written word, given what its neighbours are."""

import functools
import re
import unicodedata
from typing import NamedTuple

from tensorflow_addons_like.ctc.spoken import _english, _words
from tensorflow_addons_like.ctc.spoken._numerals import Numerals
from tensorflow_addons_like.ctc.spoken._slots import (
    CURRENCIES,
    SIGNS,
    Slot,
    distinct,
    either,
)

_SAME = dict(zip("’‐‑−—~〜٫٬٪⁄", "'---–––.'%/", strict=True))
_MARKS = ".,:'/–-"
_BREAK = "|"
_LETTER = rf"[^\d{_BREAK} {SIGNS}{_MARKS}]"
_LETTERS = rf"{_LETTER}+(?:'{_LETTER}+)*"
_PIECE = re.compile(
    rf"""(?P<time>(?:[01]?\d|2[0-4]):[0-5]\d(?![\d:]|[.,]\d))
    | (?P<date>(?<![\d/.-])\d{{1,4}}(?P<by>[/-])\d\d?(?P=by)\d{{1,4}}(?![\d/-]))
    | (?P<fraction>(?<![\d/])[1-9]\d?/(?:100|[1-9]\d?)(?![\d/]))
    | (?P<number>(?:(?<![\w.,])\.)?\d+(?:[.,']\d+)*)
    | (?P<letters>[aApP]\.[mM]\b|km/h|{_LETTERS})
    | (?P<rule>(?P<drawn>[=+#])(?P=drawn){{2,}})
    | (?P<sign>[{SIGNS}])
    | (?P<mark>.)""",
    re.VERBOSE,
)
_GROUPED = re.compile(
    r"([1-9]\d{0,2}([.,'])\d{3}(?:\2\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})(?:(?!\2)[.,](\d+))?"
)
_SEPARATOR = re.compile("[.,']")
_ENDING = re.compile(rf"[-:'.]?({_LETTER}{{1,4}})(?!{_LETTER})|(°)(?![CF])")
_TELEPHONE = re.compile(r"(\d+[|-]+)*\d{3}-\d{4}|\d{3,4}(-\d{3,4}){2,}")
_AMOUNT_AHEAD = re.compile(r"\$(\d|$)")
_NEXT_NUMBER = re.compile(rf"[{CURRENCIES}]?(\d+)")


@functools.cache
def _simplest(character: str) -> str:
    if character in SIGNS or character in _MARKS:
        return character
    if character in _SAME:
        return _SAME[character]
    category = unicodedata.category(character)
    if category == "Nd":
        return str(int(character))
    same = unicodedata.normalize("NFKC", character)
    if category[0] in "LM" or (category[0] == "N" and same == character):
        return same if character in "ºªᵉʳ" else character
    if same == character:
        return _BREAK
    # A fraction, or a raised digit, is not one more digit of the number before it.
    return " " * (category == "No") + "".join(map(_simplest, same))


def simplified(word: str) -> str:
    """With ASCII digits, one form of each mark, and "|" for what is never said."""
    return "".join(map(_simplest, word.replace("\xad", "")))


class Context(NamedTuple):
    """What a word's neighbours mean for it.

    Attributes:
        before: "number", "month" or "code" (as after "No."), or "".
        after: "month", a currency's sign, "word", or "" at the end of the text.
        owed: A currency from an earlier word, which is said after this one's number.
        goes_on: Whether the amount goes on in the next word.
        group: How its first digits are said, if spaces part a number's thousands.
    """

    before: str = ""
    after: str = ""
    owed: str = ""
    goes_on: bool = False
    group: Slot = ()


class WordReader:
    """Reads a simplified word once, from left to right."""

    def __init__(
        self, numerals: Numerals, name: str, word: str, context: Context
    ) -> None:
        self._numerals = numerals
        self._language = name.split("_")[0]
        has_comma = self._language in _words.DECIMAL_COMMA and name != "de_CH"
        self._decimal_mark = "," if has_comma else "."
        self._word = word
        self._is_telephone = bool(_TELEPHONE.fullmatch(word[:32].strip("|.,:+")))
        self._is_chain = word.count("-") > 1
        self._is_address = "@" in word
        self._core = word.strip(_BREAK + _MARKS)
        self._context = context
        self._at = 0
        self._slots: list[Slot] = []
        self._owed = context.owed
        self._last_number = ""

    def read(self) -> list[Slot]:
        while piece := _PIECE.match(self._word, self._at):
            self._at = piece.end()
            if piece.lastgroup != "rule":  # A row of signs is only drawn.
                getattr(self, f"_{piece.lastgroup}")(piece[0], piece.start())
        if self._owed and not self._context.goes_on:
            self._pay()
        return [slot for slot in self._slots if any(slot)]

    def _pay(self, *, is_one: bool = False) -> None:
        names = self._numerals.signs.get(self._owed, ())
        if self._numerals.is_english and is_one:
            names = names[::-1]
        self._slots.append((*names, ""))
        self._owed = ""

    def _next_is(self, *texts: str) -> bool:
        return self._word.startswith(texts, self._at)

    def _is_after_digit(self, start: int) -> bool:
        return self._word[start - 1 : start].isdigit()

    def _time(self, text: str, start: int) -> None:
        hour, minutes = text.split(":")
        numerals = self._numerals
        if numerals.is_english:
            self._slots += _english.time(numerals, int(hour), minutes)
            return
        said = distinct(
            (*numerals.cardinals(int(minutes)), *numerals.as_codes(minutes))
        )
        self._slots += [
            numerals.cardinals(int(hour)),
            (*numerals.signs.get(":", ()), ""),
            ("", *said) if minutes == "00" else said,
        ]

    def _date(self, text: str, start: int) -> None:
        fields = re.split("[/-]", text)
        slots = self._numerals.is_english and _english.date(self._numerals, fields)
        self._slots += slots or [x for y in fields for x in self._numerals.bare(y)]

    def _fraction(self, text: str, start: int) -> None:
        top, bottom = map(int, text.split("/"))
        numerals = self._numerals
        if numerals.is_english and top < bottom and text != "9/11":
            is_mixed = bool(self._last_number) or self._context.before == "number"
            self._slots.append(_english.fraction(numerals, top, bottom, is_mixed))
        else:
            self._at = start + text.index("/")
            self._number(str(top), start)

    def _number(self, text: str, start: int) -> None:
        is_first, self._last_number = not self._last_number, text
        if self._language in _words.PERCENT_FIRST and self._next_is("%"):
            self._slots.append(self._numerals.signs["%"])
            self._at += 1
        whole, decimals = self._parts(text)
        if is_first and self._context.group:
            self._slots.append(self._context.group)
            if decimals:
                self._slots += self._after_point(decimals)
        elif whole is None:
            self._list(text)
        elif decimals:
            self._decimal(text, whole, decimals)
        elif not self._with_ending(whole):
            self._integer(whole, has_separators=whole != text)
        if self._owed and not self._amount_goes_on():
            self._pay(is_one=text == "1")

    def _parts(self, text: str) -> tuple[str | None, str]:
        """The digits before and after the decimal mark, or None if it is no number."""
        fields = _SEPARATOR.split(text)
        grouped = _GROUPED.fullmatch(text)
        if grouped and not (len(fields) == 2 and self._decimal_mark in text):
            return _SEPARATOR.sub("", grouped[1]), grouped[3] or ""
        if len(fields) > 2 or "'" in text:
            return None, ""
        return fields[0], "".join(fields[1:])

    def _amount_goes_on(self) -> bool:
        """Takes a scale that is part of the word, as in "$5m"."""
        letters = _PIECE.match(self._word, self._at + self._next_is("-"))
        if (
            letters
            and self._numerals.is_english
            and letters[0].lower() in _words.SCALES
        ):
            self._slots.append(_words.SCALES[letters[0].lower()])
            self._at = letters.end()
        if self._next_is("-", "–") and _NEXT_NUMBER.match(self._word, self._at + 1):
            self._slots.append(("", *self._numerals.signs.get(self._owed, ())))
            return True
        return self._context.goes_on

    def _list(self, text: str) -> None:
        """For a version, an address or a date, as 1.2.3."""
        dots = self._numerals.signs.get(".", ()) if "." in text else ()
        is_date = re.fullmatch(r"\d\d?\.\d\d?\.\d{4}", text)
        for index, field in enumerate(_SEPARATOR.split(text)):
            if index:
                self._slots.append(("", *dots) if is_date else (*dots, ""))
            if field:
                self._slots += self._numerals.bare(field)

    def _after_point(self, decimals: str, *, is_dot: bool = False) -> list[Slot]:
        numerals = self._numerals
        dots = numerals.signs.get(".", ()) if is_dot else ()
        points = distinct((*dots, *numerals.points, ""))
        return [points, *numerals.decimals(decimals)]

    def _decimal(self, text: str, whole: str, decimals: str) -> None:
        numerals = self._numerals
        after = self._word[self._at : self._at + 1]
        sign = self._owed or (after if after in _words.SMALL_MONEY else "")
        is_scaled = self._context.goes_on or (self._owed and after.isalpha())
        is_price = len(decimals) == 2 and not is_scaled
        if is_price and numerals.is_english and sign in _words.SMALL_MONEY:
            self._slots += _english.money(numerals, whole or "0", decimals, sign)
            self._at += not self._owed
            self._owed = ""
            return
        mark = text[-len(decimals) - 1]
        point, *rest = self._after_point(decimals, is_dot=mark == ".")
        if numerals.is_english and mark == ",":
            point = ("", "point")
        elif is_price and not numerals.is_english:  # As "fünf Euro fünfzig".
            sign = sign or self._context.after
            point = distinct((*point, *numerals.signs.get(sign, ())))
            rest = [distinct((*rest[0], *numerals.cardinals(int(decimals)), ""))]
            if mark == "," and decimals[0] != "0":
                rest = [distinct((*numerals.cardinals(int(decimals)), *rest[0]))]
        if numerals.is_english and whole in ("", "0"):
            zeros: Slot = ("zero", "oh", "nought", "")
            before = [zeros if whole else zeros[::-1]]
        else:
            before = numerals.quantity(whole) if whole else []
        slots = [*before, point, *rest]
        if not numerals.is_english and _GROUPED.fullmatch(text) and len(text) < 8:
            # Some of a language's countries write their thousands so.
            slots = either(slots, numerals.quantity(whole + decimals))
        self._slots += slots

    def _with_ending(self, digits: str) -> bool:
        """Reads "3rd", "1er" or "5-й" as the forms that end so, and "90s"."""
        ending = _ENDING.match(self._word, self._at)
        if not ending or len(digits) > 9 or self._owed:
            return False
        numerals, number = self._numerals, int(digits)
        letters = (ending[1] or "").lower()
        if not numerals.is_english:
            if ending[2] and self._language not in ("es", "it", "pt"):
                return False
            all_forms = (*numerals.ordinals(number), *numerals.cardinals(number))
            forms = [x for x in all_forms if x.endswith(letters or "o")]
            plain = "".join(f"{x} " for x in numerals.cardinals(number)[:1])
            others = numerals.signs.get("°", ()) if ending[2] else (ending[1],)
            apart = [plain + x for x in others]
            if forms:
                forms = [*apart, *forms] if ending[2] else [*forms, *apart]
        elif letters == "s" and ending[0][0] != "-":
            forms = [_english.plural(numerals.bare(digits)[0][0])]
            forms.append(f"{numerals.cardinals(number)[0]} seconds")
        elif letters in ("st", "nd", "rd", "th") or ending[0] == "d":
            forms = [x for x in numerals.ordinals(number) if x.endswith(letters)]
            if forms and letters == "d":
                forms.insert(0, f"{numerals.cardinals(number)[0]} d")
            elif forms and "month" in self._context[:2]:
                is_first = self._context.after == "month"
                forms += _english.day(numerals, number, before_month=is_first)[0][:3]
        else:
            return False
        if forms:
            self._slots.append(distinct(forms))
            self._at = ending.end()
        return bool(forms)

    def _integer(self, digits: str, *, has_separators: bool) -> None:
        numerals, (before, after, *_) = self._numerals, self._context
        is_small = len(digits) <= 2 and 1 <= int(digits) <= 31
        is_alone = self._core == digits
        if has_separators or self._owed or self._next_is("%", *CURRENCIES):
            slots = numerals.quantity(digits)
            if before == "code" and len(slots) == 1:
                slots = [distinct(slots[0] + numerals.as_codes(digits))]
            elif numerals.is_english and self._owed:
                slots = [(*slots[0], "a")] if digits == "1" else slots
        elif (
            numerals.is_english and is_small and is_alone and "month" in (before, after)
        ):
            slots = _english.day(numerals, int(digits), before_month=before != "month")
        else:
            is_long = len(digits) > 4 and not digits.endswith("00")
            is_code = numerals.is_english and (is_long or self._is_telephone)
            slots = numerals.bare(digits, is_code=is_code)
            has_dot = self._language in _words.ORDINAL_DOT and self._next_is(".")
            if has_dot and is_small and after:
                slots = [distinct(numerals.ordinals(int(digits)) + slots[0])]
        self._slots += slots

    def _letters(self, text: str, start: int) -> None:
        forms: Slot = ()
        if self._numerals.is_english:
            if self._word[start - 1 : start] == "°":
                forms = _words.AFTER_DEGREES.get(text, ())
            is_first = not self._slots and self._context.before == "number"
            forms = forms or _english.abbreviation(
                text,
                has_stop=self._next_is("."),
                after_number=is_first or self._is_after_digit(start),
                after_one=self._last_number == "1",
                before_number=self._word[self._at : self._at + 2].strip(".").isdigit(),
            )
        elif text == "h" and self._language in _words.H_IN_TIME and self._last_number:
            forms = (*self._numerals.signs[":"], text)
        if not forms and text.isupper() and len(text) <= 4:
            # The country of "US$5" or "R$ 5" is seldom said there.
            is_country = bool(_AMOUNT_AHEAD.match(self._word, self._at))
            forms = distinct((*[""] * is_country, text, " ".join(text)))
        self._slots.append(forms or (re.sub("[./]", " ", text),))

    def _sign(self, sign: str, start: int) -> None:
        rest = self._word[self._at : self._at + 2]
        is_before_number = rest.lstrip(".-")[:1].isdigit()
        has_amount = is_before_number or (not rest and self._context.goes_on)
        if sign in CURRENCIES and has_amount and not self._is_after_digit(start):
            self._owed = sign
            return
        is_note = sign == "#" and start == 1 and self._word[0] in "ABCDEFG"
        if is_note and self._numerals.is_english and not is_before_number:
            self._slots.append(("sharp",))
        elif sign != "#" or is_before_number:
            names = self._numerals.signs.get(sign, ())
            # The cents may have been said after it, as in "5,50 €".
            is_optional = sign in CURRENCIES + "+=@"
            self._slots.append((*names, "") if is_optional else names)

    def _mark(self, mark: str, start: int) -> None:
        numerals = self._numerals
        following = _NEXT_NUMBER.match(self._word, self._at) if mark in "-–/" else None
        is_inside = self._word[self._at : self._at + 1].isalnum()
        if following and mark == "/":
            if numerals.is_english:
                self._slots.append(("", "slash", "over", "out of"))
        elif following and not self._slots and not self._last_number:
            if mark == "-":
                negative = ("negative",) * numerals.is_english
                self._slots.append((*numerals.rules.minus, *negative, ""))
        elif following and self._word[start - 1] in "0123456789%":
            words = numerals.signs.get("-", ())
            is_range = mark == "–" or self._is_range(following[1])
            self._slots.append((*words, "") if is_range else ("", *words))
        elif mark == "." and self._is_address and is_inside:
            self._slots.append(("dot", "") * numerals.is_english)

    def _is_range(self, end: str) -> bool:
        """Not so a telephone number, a score or a code."""
        begin = self._last_number
        if not begin.isdigit():
            return True
        if self._is_chain or max(len(begin), len(end)) > 4:
            return False
        if (len(begin), len(end)) == (4, 2):
            begin = begin[2:]
        return int(begin) < int(end) and (len(begin), len(end)) != (3, 4)
