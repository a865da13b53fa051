"""What labels spell, and texts as labels can write them. The core decides both."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple, Self

from tensorflow_addons_like.ctc import _native

# In lower case. The first that is present is the blank.
BLANK_NAMES = _native.BLANK_NAMES

_SINGLE_QUOTES = re.compile(r"(?<!\w)‘([^‘]*?)’(?!\w)")
_TURKIC_CAPITALS = str.maketrans("Iİ", "ıi")


def is_unspaced(character: str) -> bool:
    """Whether its script is written without spaces between words."""
    return _native.is_unspaced(ord(character))


def is_spoken(word: str) -> bool:
    """False for punctuation that stands alone."""
    return _native.is_spoken(word)


class Form(NamedTuple):
    """How labels spell a word, or a character of a script without spaces."""

    text: str  # As written.
    key: bytes = b""  # Empty if they cannot spell it.
    optional: tuple[int, ...] = ()  # The offsets of bytes that may be left out.
    has_break: bool = True  # Whether the labels can spell the space beside it.


class Alphabet:
    """What one set of labels can write.

    Attributes:
        keys: The core's, which tell the cases apart.
        spellings: The bytes that each label adds to a text. A space is a word break.
        specials: Whether each label is the blank or a name such as <unk> or [NOISE].
        characters: Those of the labels that are not special.
    """

    def __init__(self, labels: _native.Labels) -> None:
        self.keys = _native.Keys(labels, False)
        self.spellings = self.keys.spellings()
        self.specials = self.keys.specials()
        texts = [spelling.decode(errors="ignore") for spelling in self.spellings]
        kinds = list(zip(texts, self.specials, strict=True))
        self.characters = frozenset("".join(t for t, special in kinds if not special))
        self._special_words = {t.strip().lower() for t, special in kinds if special}
        self._writes_spaces = any(" " in text for text in texts) or bool(labels.joiner)
        self.spell = functools.lru_cache(maxsize=1 << 16)(self._spell_anew)
        self._fold_word = functools.lru_cache(maxsize=1 << 16)(self._fold_word_anew)

    @classmethod
    def from_names(
        cls, names: Sequence[str], blank: int | None, boundary: str | None = "auto"
    ) -> Self:
        """For labels without a decoder, which need not have a blank."""
        if blank is None and not any(name.lower() in BLANK_NAMES for name in names):
            names = [*names, ""]
        return cls(_native.Labels(list(names), blank, boundary, []))

    def fold(self, text: str, *, keep_breaks: bool = False) -> str:
        """Drops the case, accents and punctuation that the labels cannot write.

        Letters, digits and symbols that they lack stay. Fold both of two texts to
        compare them: labels of one case give lower case.

        Args:
            text: A reference, a decoded text, or a line of a corpus.
            keep_breaks: Keeps the breaks between words that the labels would not
                write, as a language model needs them.
        """
        if "‘" not in self.characters:
            text = _SINGLE_QUOTES.sub(r"\1", text)
        words: list[str] = []
        for word in map(self._fold_word, text.split()):
            parts = word.split()
            for i, part in enumerate(parts):
                joins = i and (is_unspaced(parts[i - 1][-1]) or is_unspaced(part[0]))
                if joins and not keep_breaks:
                    words[-1] += part
                else:
                    words.append(part)
        return (" " if keep_breaks or self._writes_spaces else "").join(words)

    def _spell_anew(self, word: str) -> list[Form]:
        return [Form(*form) for form in self.keys.spell_word(word)]

    def _fold_word_anew(self, word: str) -> str:
        if word.lower() not in self._special_words:
            word = self.keys.write("".join(map(self._fold_mark, word)), True)[0]
        if not self.keys.has_both_cases:
            word = word.translate(_TURKIC_CAPITALS if self.keys.is_turkic else {})
            word = word.lower()
        return unicodedata.normalize("NFC", word)

    def _fold_mark(self, character: str) -> str:
        kind = unicodedata.category(character)
        is_apostrophe = _native.is_apostrophe(ord(character))
        if not (is_apostrophe or kind[0] == "P" or kind == "Cf"):
            return character
        # Byte pieces spell any mark, whatever the model was taught to write.
        written, fits = self.keys.write(character, False)
        return written if fits else "" if is_apostrophe else " "
