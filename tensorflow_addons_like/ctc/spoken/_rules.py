"""A language's words for whole numbers, from CLDR's rules.

The classes of the library's `engine` are not among the names that it exports, so
pyproject.toml admits only releases that were tested.
"""

import bisect
import functools
import itertools
import re

from unicode_rbnf import RbnfEngine, engine

from tensorflow_addons_like.ctc import _text
from tensorflow_addons_like.ctc.spoken._slots import distinct

_INVISIBLE = re.compile("[\xad\u200b-\u200d\u2060\ufeff‘]")
_SEAMS = re.compile("[\xad\u200b]")
_BREAKS = re.compile(r"[\s,‐-]+")
# Their years are digit strings, by a kind of rule that the library cannot parse.
_NO_YEAR_RULES = ("ak", "ja", "yue", "zh")
# These are other ways to write a number, and not to say it.
_UNSPOKEN_SETS = re.compile("financial|latn|days")
_QUOTIENT = engine.SubType.QUOTIENT


def _plain(text: str) -> str:
    if text.isascii() and "," not in text:
        return " ".join(text.replace("-", " ").split())
    return _BREAKS.sub(" ", _INVISIBLE.sub("", text)).strip()


class _Rule:
    def __init__(self, base: int, rule: engine.RbnfRule) -> None:
        self.base, self.parts, self.divisor = base, rule.parts, 1
        while self.divisor * rule.radix <= base:
            self.divisor *= rule.radix
        kinds = {getattr(part, "type", type(part)) for part in rule.parts}
        self.has_remainder = engine.SubType.REMAINDER in kinds
        # Slovene's rule for 2,000 also gets 3,000, and Zulu's last gets all above it.
        is_fixed = self.has_remainder and not kinds & {
            _QUOTIENT,
            engine.ReplaceRulePart,
        }
        self.only_quotient = base // self.divisor if is_fixed and base >= 1000 else None


class NumberRules:
    """Each method gives the distinct forms, the plain one first.

    Attributes:
        points: Words for the decimal mark. There may be none.
        minus: Words before a negative number. There may be none.
    """

    def __init__(self, name: str) -> None:
        self._name = name
        self._sets = RbnfEngine.for_language(name).rulesets
        self._bases = {key: sorted(x.numeric_rules) for key, x in self._sets.items()}
        self._rules = {
            key: [_Rule(base, self._sets[key].numeric_rules[base]) for base in bases]
            for key, bases in self._bases.items()
        }
        self._plurals: dict[tuple[str, int], str] = {}
        public = [
            key
            for key, rules in self._sets.items()
            if key.startswith("spellout")
            and not rules.is_private
            and not _UNSPOKEN_SETS.search(key)
        ]
        public.sort(key=lambda key: (key != "spellout-numbering", "plural" in key))
        years = [key for key in public if "year" in key]
        self._ordinal_sets = [key for key in public if "ordinal" in key]
        self._cardinal_sets = [x for x in public if x not in years + self._ordinal_sets]
        self._year_sets = [] if name.split("_")[0] in _NO_YEAR_RULES else years
        self._format = functools.lru_cache(maxsize=1 << 16)(self._format_anew)
        self.points = self._words_of(engine.RbnfSpecialRule.IMPROPER_FRACTION)
        self.minus = self._words_of(engine.RbnfSpecialRule.NEGATIVE_NUMBER)

    def cardinals(self, number: int) -> tuple[str, ...]:
        """Empty if the number is too large for the rules."""
        return self._forms(number, self._cardinal_sets)

    def ordinals(self, number: int) -> tuple[str, ...]:
        return self._forms(number, self._ordinal_sets)

    def years(self, number: int) -> tuple[str, ...]:
        return self._forms(number, self._year_sets)

    def in_parts(self, number: int) -> tuple[str, ...]:
        """The plain form, with a break at each seam that the rules mark in a word."""
        texts = (self._format(number, key) for key in self._cardinal_sets[:1])
        return tuple(_plain(_SEAMS.sub(" ", text)) for text in texts if text)

    def hyphenated(self) -> frozenset[tuple[str, str]]:
        """The words that are written with a hyphen between them, as in "vingt-deux"."""
        sets = self._cardinal_sets + self._ordinal_sets
        texts = (
            self._format(number, key) or "" for number in range(100) for key in sets
        )
        return frozenset(
            pair
            for text in texts
            for word in _INVISIBLE.sub("", text).split()
            for pair in itertools.pairwise(_BREAKS.split(word))
        )

    def _forms(self, number: int, sets: list[str]) -> tuple[str, ...]:
        texts = filter(None, {self._format(number, key): 0 for key in sets})
        return distinct(filter(None, map(_plain, texts)))

    def _words_of(self, kind: engine.RbnfSpecialRule) -> tuple[str, ...]:
        rules = (self._sets[key].special_rules.get(kind) for key in self._cardinal_sets)
        return distinct(
            word
            for rule in filter(None, rules)
            for part in rule.parts
            if isinstance(part, engine.TextRulePart)
            and _text.is_spoken(word := _plain(part.text))
        )

    def _format_anew(self, number: int, key: str) -> str | None:
        """Applies the library's parsed rules, or gives None where they have no words.

        Its own formatter lacks the step back to an earlier rule, skips remainders of
        zero, and rounds logarithms. It drops the "thousand" of Lithuanian's 100,000.
        """
        at = bisect.bisect_right(self._bases.get(key, ()), number) - 1
        if at < 0:
            return None
        rule = self._rules[key][at]
        if (
            rule.has_remainder
            and rule.base % rule.divisor
            and not number % rule.divisor
        ):
            rule = self._rules[key][at - 1]
        quotient, remainder = divmod(number, rule.divisor)
        if rule.only_quotient not in (None, quotient):
            later = self._rules[key][at + 1 : at + 2]
            if not later or later[0].divisor != rule.divisor:
                return None
            rule = later[0]
        text = ""
        for part in rule.parts:  # `isinstance` is slow on these abstract classes.
            said: str | None = None
            if type(part) is engine.TextRulePart:
                said = part.text
            elif type(part) is engine.ReplaceRulePart:
                said = self._format(number, part.ruleset_name)
            elif type(part) is engine.PluralFormatPart:
                said = self._plural(part, quotient)
            elif type(part) is engine.SubRulePart and not part.format_pattern:
                if part.is_optional and remainder == 0:
                    continue
                value = quotient if part.type is _QUOTIENT else remainder
                inner = part.ruleset_name or key
                if value != number or inner != key:
                    said = self._format(value, inner)
                if said is not None:
                    said = part.text_before + said + part.text_after
            if said is None:
                return None
            text += said
        return text

    def _plural(self, part: engine.PluralFormatPart, count: int) -> str:
        key = part.function_name, count
        if count >= 1000 or key not in self._plurals:
            word = part.render(count, self._name)
            return word if count >= 1000 else self._plurals.setdefault(key, word)
        return self._plurals[key]
