"""Puts spoken forms into the texts of a decoder whose labels lack digits."""

import functools
import itertools
import re
import weakref
from collections.abc import Callable, Sequence

from tensorflow_addons_like.ctc import _folding, _native, _text
from tensorflow_addons_like.ctc._hotword import HotwordRow
from tensorflow_addons_like.ctc.spoken import _bonds, _slots
from tensorflow_addons_like.ctc.spoken._forms import Readings, SpokenForms

# It bounds what a phrase with several numbers adds to a list of hotwords.
_MOST_READINGS = 32
# Chinese has no space after its punctuation.
_WORD = re.compile(r"[^\s，。！？、；]+[，。！？、；]*|\S+")
_OPENING = "\"'([“‘„«‹¿¡"
_CLOSING = "\"')]”’»›.,;:!?…，。！？、；।"


def _figures(text: str) -> set[str]:
    return {c for c in text if c.isnumeric() or c in _slots.SIGNS}


class WrittenText:
    """A text in slots, of which those of plain words have one alternative."""

    def __init__(
        self, text: str, read: Callable[[list[str]], list[Readings | None]]
    ) -> None:
        self._text = text
        self._words = _WORD.findall(text) if not text.isascii() else text.split()
        self._entries = read(self._words)
        self.has_readings = any(self._entries)

    def slots(self) -> Readings:
        pairs = zip(self._words, self._entries, strict=True)
        return tuple(x for word, entry in pairs for x in entry or ((word,),))

    def are_read(self) -> list[bool]:
        """For each slot, whether it is a reading and not a plain word."""
        return [bool(entry) for entry in self._entries for _ in entry or (None,)]

    def said(self, alternatives: Sequence[str] | None = None) -> str:
        """The text with one alternative for each slot, by default the likeliest."""
        if not self.has_readings:
            return self._text
        chosen = iter(alternatives or [slot[0] for slot in self.slots()])
        parts, done, is_open = [], 0, False
        for index, word in enumerate(self._words):
            entry = self._entries[index]
            said = _slots.joined([next(chosen) for _ in entry or (word,)])
            start = self._text.index(word, done)
            # The marks of a silent word, as in "(1 000)", go to the one beside it.
            opens = not said and word[0] in _OPENING
            if (said or opens) and not is_open:
                parts.append(self._text[done:start])
            is_open = opens or (is_open and not said)
            is_last = index + 1 == len(self._words)
            parts.append(_punctuated(said, word, is_last) if entry else word)
            done = start + len(word)
        return "".join(parts)


def _punctuated(said: str, word: str, is_last: bool) -> str:
    """Gives spoken words the marks around the written one."""
    bare = word.rstrip(_CLOSING)
    opening = bare.removesuffix(bare.lstrip(_OPENING))
    closing = word.removeprefix(bare)
    if opening + said == bare:
        return word
    if not is_last and not _figures(word):  # An abbreviation's own stop.
        closing = closing.removeprefix(".")
    # Labels would keep an apostrophe, as that of "'90s".
    return opening.strip("'‘") + said + closing.strip("'’")


class ForLabels:
    """The spoken forms that one decoder's labels, or its lexicon, can write."""

    def __init__(self, spec: _native.DecoderSpec, language: str) -> None:
        self._forms = SpokenForms(language)
        self.joins_words = self._forms.numerals.joins_words
        has_labels = spec.lexicon is None
        self._characters = (
            _text.Normaliser(spec.labels).characters if has_labels else frozenset()
        )
        has_hyphen = "-" in self._characters
        self._hyphenated = (
            self._forms.numerals.rules.hyphenated() if has_hyphen else frozenset()
        )
        self._may_rewrite = spec.pattern is None
        self._can_spell = functools.lru_cache(maxsize=1 << 16)(_spelling_test(spec))
        self.readings = functools.lru_cache(maxsize=1 << 16)(self._readings_anew)
        self.bonds = functools.lru_cache(maxsize=1 << 12)(self._bonds_anew)

    def text(self, text: str) -> WrittenText:
        return WrittenText(text, self._read)

    def _read(self, words: list[str]) -> list[Readings | None]:
        entries = self._forms.of_words(words)
        for at, entry in enumerate(entries):
            if entry and self._is_written_so(words[at]):
                entries[at] = None
            elif entry and self._hyphenated:
                entries[at] = tuple(map(self._with_hyphens, entry))
        return entries

    def _is_written_so(self, word: str) -> bool:
        """Labels have a few digits or signs for sounds, as in "ni3" or "h@loU"."""
        figures = _figures(word)
        is_number = any(map(str.isdecimal, figures)) and not any(map(str.isalpha, word))
        return bool(figures) and figures <= self._characters and not is_number

    def _with_hyphens(self, slot: _slots.Slot) -> _slots.Slot:
        """Puts "vingt-deux" before "vingt deux"."""
        forms: list[str] = []
        for said in slot:
            words = said.split(" ")
            later = (
                f"{'-' if pair in self._hyphenated else ' '}{pair[1]}"
                for pair in itertools.pairwise(words)
            )
            forms += words[0] + "".join(later), said
        return _slots.distinct(forms)

    def _readings_anew(self, phrase: str) -> tuple[str, ...]:
        """The likeliest that can be spelled. Empty if it is said as written."""
        text = self.text(phrase)
        if text.said() == phrase:  # So "IV" is not every "four".
            return ()
        # Nor is "5%" every "fem", in a language that has no word for the sign.
        signs = {x for x in phrase if x in _slots.SIGNS} - self._characters
        if not signs <= {"#", *self._forms.numerals.signs}:
            return ()
        # "$5" is not the "five" that may stand for it in a sentence.
        slots = [(slot[0], *filter(None, slot[1:])) for slot in text.slots()]
        spelled = [
            [x for x in slot if all(map(self._can_spell, x.split()))] for slot in slots
        ]
        said = map(text.said, _slots.likeliest(spelled, _MOST_READINGS))
        return tuple(x for x in dict.fromkeys(said) if x.strip() and x != phrase)

    def _bonds_anew(self, phrase: str) -> dict[str, bool]:
        """The words with which a reading may be in a longer number, and if it is."""
        readings = self.readings(phrase) if _figures(phrase) else ()
        numerals = self._forms.numerals
        bonds = dict.fromkeys(_bonds.around(phrase, readings, numerals), True)
        longer = [x for bond in bonds for x in _bonds.undoing(bond, numerals)]
        if "-" in self._characters:
            bonds |= {x.replace(" ", "-"): True for x in bonds}
            longer = list(self._with_hyphens(tuple(longer)))
        return {
            words: binds
            for words, binds in (dict.fromkeys(longer, False) | bonds).items()
            if all(map(self._can_spell, words.split()))
        }

    def _with_bonds(
        self, heard: list[HotwordRow], given: list[HotwordRow]
    ) -> list[HotwordRow]:
        """A bond holds for the whole list, so each is given once."""
        texts = (x for row in given if not isinstance(row, str) for x in row[2] or ())
        phrases = (row if isinstance(row, str) else row[0] for row in given)
        numbers = filter(self.readings, itertools.chain(phrases, texts))
        bonds = {x: binds for text in numbers for x, binds in self.bonds(text).items()}
        for at, row in enumerate(heard if bonds else ()):
            if not isinstance(row, str) and row[2]:
                signed = (_bonds.SIGNS[binds] + x for x, binds in bonds.items())
                heard[at] = *row[:2], [*row[2], *signed]
                break
        return heard

    def phrases(self, rows: list[HotwordRow]) -> list[HotwordRow]:
        """For `find`, which has one row for each."""
        return self._with_bonds(list(map(self._with_alikes, rows)), rows)

    def _with_alikes(self, row: HotwordRow) -> HotwordRow:
        """Adds a phrase's readings to what sounds like it."""
        phrase, weight, alikes = (row, None, None) if isinstance(row, str) else row
        said = list(self.readings(phrase))
        for alike in alikes or ():
            readings = self.readings(alike)
            said += readings if readings and _figures(alike) else (alike, *readings)
        return (phrase, weight, said) if said else row

    def hotwords(self, rows: list[HotwordRow]) -> list[HotwordRow]:
        heard: list[HotwordRow] = []
        for row in rows:
            if isinstance(row, str) and not self.readings(row):
                heard.append(row)
                continue
            phrase, weight, alikes = (row, None, None) if isinstance(row, str) else row
            readings = self.readings(phrase)
            is_unspelled = bool(readings and _figures(phrase))
            if alikes or (self._may_rewrite and (is_unspelled or alikes is not None)):
                heard.append(self._with_alikes(row))
            else:  # It comes out as the labels write it.
                heard += [] if is_unspelled else [row]
                heard += [(reading, weight, None) for reading in readings]
        return self._with_bonds(heard, rows)

    def vocabulary(self, words: list[str], *, allows_numbers: bool) -> list[str]:
        admitted: list[str] = []
        for word in words:
            # The core refuses an entry of several words.
            entry = self._read([word.strip()])[0]
            if entry is None or len(word.split()) > 1 or entry[0][0] == word.strip():
                admitted.append(word)
                continue
            said = " ".join(x for slot in entry for x in slot)
            # One capital would make a list without any strict about case.
            parts = (said.lower() if word == word.lower() else said).split()
            spelled = list(filter(self._can_spell, dict.fromkeys(parts)))
            admitted += spelled if spelled and _figures(word) else [word, *spelled]
        if allows_numbers:
            admitted += filter(self._can_spell, self._number_words())
        return words if admitted == words else list(dict.fromkeys(admitted))

    def _number_words(self) -> list[str]:
        numerals = self._forms.numerals
        forms = (
            x
            for n in range(100)
            for x in (*numerals.cardinals(n), *numerals.ordinals(n))
        )
        hyphenated = " ".join(self._with_hyphens(tuple(forms))).lower().split()
        return [*numerals.words(), *hyphenated]


def _spelling_test(spec: _native.DecoderSpec) -> Callable[[str], bool]:
    if spec.lexicon is not None:
        known = set(map(_native.caseless, spec.lexicon.words()))
        return lambda word: _native.caseless(word).strip(_CLOSING) in known
    spell = _text.Speller(spec.labels).spell
    return lambda word: all(x.key or not _text.is_spoken(x.text) for x in spell(word))


def _has_digits(spec: _native.DecoderSpec) -> bool:
    """A few may have strayed into the labels of a model that writes number words."""
    if spec.lexicon is not None:
        return sum(map(str.isdecimal, spec.lexicon.words())) >= 10
    return sum(map(str.isdecimal, _text.Normaliser(spec.labels).characters)) >= 10


def of_spec(spec: _native.DecoderSpec) -> ForLabels | None:
    """None if there is no language, or no need."""
    if spec.language is None or _has_digits(spec):
        return None
    return ForLabels(spec, spec.language)


_of_decoders: "weakref.WeakKeyDictionary[_folding.HasLabels, ForLabels | None]" = (
    weakref.WeakKeyDictionary()
)


def of_decoder(decoder: _folding.HasLabels) -> ForLabels | None:
    if decoder not in _of_decoders:
        _of_decoders[decoder] = of_spec(decoder._core.spec())
    return _of_decoders[decoder]
