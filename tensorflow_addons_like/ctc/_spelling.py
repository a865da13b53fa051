"""Turns words as people write them into what a set of labels can spell."""

import functools
import re
import unicodedata
from collections.abc import Container, Iterator
from typing import NamedTuple

from tensorflow_addons_like.ctc import _native

_LOOK_ALIKES = dict.fromkeys("’‘ʼ`´′", "'") | dict.fromkeys("“”„«»", '"')
# Letters that Unicode does not take apart.
_PLAIN_LETTERS = dict(zip("øłđðı", "olddi", strict=True)) | {"æ": "ae", "œ": "oe"}
# These are read aloud, though Unicode calls them punctuation.
_SPOKEN_MARKS = "#%&*@§"
_SPECIAL_LABEL = re.compile(r" ?(<.+>|\[.+\])")
# It bounds the ways to spell a row of dots or quotes.
_MAX_OPTIONAL_RUN = 2


class Form(NamedTuple):
    """A word in the labels' characters. Empty if they cannot spell it."""

    text: bytes = b""
    optional: tuple[int, ...] = ()  # The offsets of bytes that may be left out.
    has_break: bool = True  # Whether the labels can spell the space beside it.


def _is_letter(character: str) -> bool:
    return character.isalnum() and character not in _LOOK_ALIKES


def is_spoken(word: str) -> bool:
    """False for punctuation that stands alone."""
    return any(
        _is_letter(c) or c in _SPOKEN_MARKS or unicodedata.category(c) in ("Sc", "Sm")
        for c in word
    )


def split_unspaced(word: str, alphabet: Container[str] = ()) -> list[str]:
    """Makes a word of each character of a script that is written without spaces."""
    parts = [""]
    has_letter = was_unspaced = False
    for character in word:
        if _is_letter(character) or (character in alphabet and not character.isascii()):
            unspaced = _native.is_unspaced(ord(character))
            if has_letter and (unspaced or was_unspaced):
                parts.append("")
            has_letter, was_unspaced = True, unspaced
        parts[-1] += character
    return parts


class Spelling:
    """What alignment needs to know about one set of labels."""

    def __init__(self, labels: _native.Labels) -> None:
        self.speller = _native.Speller(labels)
        self.names = labels.names
        self.has_boundary = labels.boundary is not None
        spellings = self.speller.spellings()
        # Byte pieces spell anything, whatever the model was taught to write.
        texts = [
            spelling.decode(errors="ignore")
            for name, spelling in zip(self.names, spellings, strict=True)
            if not _SPECIAL_LABEL.fullmatch(name)
        ]
        self._whole_labels = {name.strip() for name in self.names}
        letters = "".join(texts)
        self._alphabet = set(letters)
        self._has_capitals = letters != letters.lower()
        self._has_small_letters = letters != letters.upper()
        self.has_pieces = any(len(text) > 1 and " " in text for text in texts)
        self.break_follows = any(len(text) > 1 and text[-1] == " " for text in texts)
        self.form = functools.lru_cache(maxsize=1 << 16)(self._find_form)

    def split(self, text: str) -> list[tuple[str, bool]]:
        """Returns each word, and whether white space stands before it."""
        if self.has_boundary:
            return [(word, True) for word in text.split()]
        return [
            (part, i == 0)
            for word in text.split()
            for i, part in enumerate(self._split_unspaced(word))
        ]

    def _split_unspaced(self, word: str) -> list[str]:
        if word in self._whole_labels:
            return [word]
        return split_unspaced(word, self._alphabet)

    def _find_form(self, word: str) -> Form:
        for has_break in (True, False) if self.has_boundary else (False,):
            for parts in self._candidates(word):
                # An optional space may be left out, but no label reaches across it.
                needed = "".join(
                    text for text, optional in parts if not optional or text == " "
                )
                if needed.strip() and self._can_spell(needed, has_break):
                    return _join(parts, has_break)
        return Form()

    def _can_spell(self, text: str, has_break: bool) -> bool:
        if has_break:
            return self.speller.can_spell(
                f"{text} " if self.break_follows else f" {text}"
            )
        return all(map(self.speller.can_spell, text.split()))

    def _candidates(self, word: str) -> Iterator[list[tuple[str, bool]]]:
        """Yields the word's parts, each optional or not, the most faithful first."""
        if word in self._whole_labels and _SPECIAL_LABEL.fullmatch(word):
            yield [(word, False)]
        if self._has_capitals == self._has_small_letters:
            cases = [word, word.lower(), word.upper()]
        else:
            cases = [word.upper() if self._has_capitals else word.lower()]
        for keep_punctuation in (True, False):
            for cased in cases:
                if not self._alphabet.issuperset(cased):
                    cased = unicodedata.normalize("NFC", cased)
                yield self._convert(cased, keep_punctuation)

    def _convert(self, word: str, keep_punctuation: bool) -> list[tuple[str, bool]]:
        letters = [i for i, character in enumerate(word) if _is_letter(character)]
        parts = []
        for i, character in enumerate(word):
            if _is_letter(character):
                parts.append((self._convert_letter(character), False))
                continue
            if character not in self._alphabet:
                character = _LOOK_ALIKES.get(character, character)
            inside = bool(letters) and letters[0] < i < letters[-1]
            if character in self._alphabet and (
                keep_punctuation or _is_mark(character)
            ):
                # Beside a word an apostrophe may be a quotation mark.
                parts.append(
                    (character, character == "'" and not inside and bool(letters))
                )
            elif unicodedata.category(character)[0] in "PS" and inside:
                if character != "'":
                    parts.append((" ", True))
            elif self._is_spelled_in_bytes(character) and keep_punctuation:
                parts.append((character, False))
        return parts

    def _is_spelled_in_bytes(self, character: str) -> bool:
        is_sign = _is_mark(character) or unicodedata.category(character) == "So"
        return is_sign and self.speller.can_spell(character)

    def _convert_letter(self, letter: str) -> str:
        if letter in self._alphabet:
            return letter
        decomposed = unicodedata.normalize("NFKD", letter)
        if self._alphabet.issuperset(decomposed):
            return decomposed
        if self.speller.can_spell(letter):
            return letter
        plain = "".join(c for c in decomposed if not _is_mark(c)).casefold()
        plain = _PLAIN_LETTERS.get(plain, plain)
        for text in (letter.swapcase(), plain.upper() if letter.isupper() else plain):
            if text and self._alphabet.issuperset(text):
                return text
        return plain if plain and self._alphabet.issuperset(plain) else letter


def _is_mark(character: str) -> bool:
    """Whether it is an accent or a vowel sign, which belongs to the letter before."""
    return unicodedata.category(character)[0] == "M"


def _join(parts: list[tuple[str, bool]], has_break: bool) -> Form:
    text = bytearray()
    offsets = []
    run = 0
    for part, optional in parts:
        run = run + 1 if optional else 0
        if run > _MAX_OPTIONAL_RUN or (part == " " and text.endswith(b" ")):
            continue
        if optional:
            offsets.append(len(text))
        text += part.encode()
    return Form(bytes(text), tuple(offsets), has_break)
