"""A written text as words, each with the ways in which the labels may spell it."""

import dataclasses
import functools
import itertools
import re
from collections.abc import Sequence

from tensorflow_addons_like.ctc import _text
from tensorflow_addons_like.ctc._text import Spelling
from tensorflow_addons_like.ctc.align import _choices, _romanising
from tensorflow_addons_like.ctc.align._pronouncing import Pronouncer
from tensorflow_addons_like.ctc.spoken._forms import Readings, SpokenForms

# A band holds all of a choice or none of it, so none may be long.
_MAX_SLOTS_IN_CHOICE = 8
_CACHED_WORDS = 1 << 16


@dataclasses.dataclass(slots=True)
class Word:
    spelling: Spelling
    offset: int  # In the text.
    spaced: bool  # Whether white space stands before it.
    is_optional: bool = False  # Whether nothing is amiss if it was not said.
    is_name: bool = False  # A speaker's, which goes with the words after it.
    is_unspoken: bool = False
    after_gap: bool = False  # Whether speech that the text lacks may precede it.
    # Its positions in the latest script: before its space, and around its key.
    lead: int = 0
    begin: int = 0
    end: int = 0

    @property
    def text(self) -> str:
        return self.spelling.text

    @property
    def has_labels(self) -> bool:
        return bool(self.spelling.key) and not self.is_unspoken

    @property
    def is_due(self) -> bool:
        """Whether something is amiss if it was not said."""
        return not self.is_optional and _text.is_spoken(self.text)

    @property
    def is_lost(self) -> bool:
        """Whether it takes time, but has no labels."""
        return not self.is_unspoken and _is_lost(self.spelling)


def _is_lost(spelling: Spelling) -> bool:
    return not (spelling.key or spelling.is_joined) and _text.is_spoken(spelling.text)


def quote(words: Sequence[Word]) -> str:
    if len(words) < 9:
        return repr(" ".join(word.text for word in words))
    texts = [word.text for word in (*words[:4], *words[-4:])]
    return repr(" ".join([*texts[:4], "...", *texts[4:]]))


class Reader:
    """Turns texts into words, for one set of labels."""

    def __init__(
        self, speller: _text.Speller | Pronouncer, romanises: bool, language: str | None
    ) -> None:
        self._speller = speller
        self._romanises = romanises
        self._forms = None if language is None else SpokenForms(language)
        self._spell = functools.lru_cache(_CACHED_WORDS)(self._spell_anew)
        self._phrase = functools.lru_cache(_CACHED_WORDS)(self._phrase_anew)
        self._slot = functools.lru_cache(_CACHED_WORDS)(self._slot_anew)
        self._aloud = functools.lru_cache(_CACHED_WORDS)(self._aloud_anew)

    def words(self, text: str) -> list[Word]:
        words = []
        for found in re.finditer(r"\S+", text):
            offset = start = found.start()
            for spelling in self._spell(found[0]):
                words.append(Word(spelling, offset, offset == start))
                offset += len(spelling.text)
        if self._forms is not None:
            said = self._forms.of_words([word.spelling.text for word in words])
            for word, readings in zip(words, said, strict=True):
                if readings is not None:
                    word.spelling, word.is_optional = self._aloud(
                        word.spelling, readings
                    )
        return words

    def _spell_anew(self, word: str) -> list[Spelling]:
        parts = self._speller.spell(word)
        lost = "".join(part.text for part in parts if _is_lost(part))
        if not self._romanises or all(c.isascii() or not c.isalpha() for c in lost):
            return parts
        letters = iter(_romanising.romanised(word))
        romanised: list[Spelling] = []
        for part in parts:
            latin = "".join(itertools.islice(letters, len(part.text)))
            if _is_lost(part) and not latin and romanised and romanised[-1].key:
                part = part._replace(is_joined=True)
            elif _is_lost(part):
                said = [x for w in latin.split() for x in self._speller.spell(w)]
                part = _in_a_row(said)._replace(text=part.text)
            romanised.append(part)
        return romanised

    def _phrase_anew(self, phrase: str) -> Spelling:
        return _in_a_row([x for word in phrase.split() for x in self._spell(word)])

    def _slot_anew(self, alternatives: tuple[str, ...]) -> Spelling:
        return _choices.one_of(map(self._phrase, alternatives))

    def _aloud_anew(self, word: Spelling, readings: Readings) -> tuple[Spelling, bool]:
        """The word with its readings, and whether it may be silent."""
        slots = [(self._slot(x), "" in x) for x in readings]
        if not all(spelling.key or may_be_silent for spelling, may_be_silent in slots):
            return word, False
        if word.key and len(slots) > _MAX_SLOTS_IN_CHOICE:
            return word, False
        said = _choices.in_a_row([slot for slot in slots if slot[0].key])
        is_optional = all(may_be_silent for _, may_be_silent in slots)
        # Labels that have digits may still be those of a model that writes words.
        said = _choices.one_of([word, said])
        # The "000" of "1 000" has its sound in the "1".
        is_joined = is_optional and word.text[0].isdigit()
        return said._replace(text=word.text, is_joined=is_joined), is_optional


def _in_a_row(parts: list[Spelling]) -> Spelling:
    """It has no key if a part is lost."""
    if any(map(_is_lost, parts)):
        return Spelling("")
    return _choices.in_a_row([(part, False) for part in parts if part.key])
