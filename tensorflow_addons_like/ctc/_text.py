"""What labels spell, and texts as labels can write them. The core decides both."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple, Self

from tensorflow_addons_like.ctc import _native

# In lower case. The first that is present is the blank.
BLANK_NAMES = _native.BLANK_NAMES

_SINGLE_QUOTES = re.compile(r"(?<!\w)‘([^‘]*?)’(?!\w)")
_TURKIC_CAPITALS = str.maketrans("Iİ", "ıi")
_SPECIAL_WORD = re.compile(r"<.+>|\[.+\]")
# These match a text's kinds, as `_kind` writes them.
_SPACED_WORD = r"a(?:\^|\.?a)*"
_TOKEN = re.compile(rf"{_SPACED_WORD}|u[u^]*|.\^*")
_TOKEN_OF_UNSEGMENTED = re.compile(rf"{_SPACED_WORD}|.\^*")
# In letters of Thai or kana. An ideograph counts as three.
_LONGEST_UNSPACED_WORD = 24
_FIRST_IDEOGRAPH = "\u3400"


def is_unspaced(character: str) -> bool:
    """Whether its script is written without spaces between words."""
    return _native.is_unspaced(ord(character))


def is_spoken(word: str) -> bool:
    """False for punctuation that stands alone."""
    return _native.is_spoken(word)


@functools.cache
def _kind(character: str) -> str:
    """Gives "u" for an unspaced letter, "a" for another or a digit, and "^" for an
    accent. Punctuation and symbols give "."; a space is itself.
    """
    category = unicodedata.category(character)
    if category[0] == "M" or category == "Cf":
        return "^"
    if category[0] in "PS":
        return "."
    if character.isspace():
        return " "
    return "u" if category[0] == "L" and is_unspaced(character) else "a"


def _kinds(text: str) -> str:
    return "".join(map(_kind, text))


def is_clause(word: str) -> bool:
    """Whether it has more unspaced letters than one word would."""
    unspaced = (x for x in word if _kind(x) == "u")
    size = sum(3 if x >= _FIRST_IDEOGRAPH else 1 for x in unspaced)
    return size > _LONGEST_UNSPACED_WORD


def is_segmented(text: str) -> bool:
    """Whether spaces part the words of a script that is written without them."""
    return not text.isascii() and bool(re.search(r"u\^* +u", _kinds(text)))


def unsegmented(text: str) -> str:
    """Drops the spaces beside the characters of such a script."""
    words = text.split(" ")
    return words[0] + "".join(
        word if is_unspaced(before[-1]) or is_unspaced(word[0]) else f" {word}"
        for before, word in itertools.pairwise(words)
    )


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
        self._whole_labels = {text.strip().lower() for text in texts}
        # Where they are the only marks, these belong to words, as in "dogs'".
        self._has_punctuation = "." in _kinds("".join(self.characters - set("'’-")))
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

    def tokens(self, line: str) -> list[str]:
        """Folds a line, and splits it where the search ends words, for a word model.

        Marks between words stand alone. So does each character of a script without
        spaces, unless the line has spaces between its words.
        """
        folded = self.fold(line, keep_breaks=True)
        if folded.isascii() and not self._has_punctuation:
            return folded.split()
        # Thai has spaces between its clauses too.
        has_words = is_segmented(line) and not any(map(is_clause, line.split()))
        token = _TOKEN if has_words else _TOKEN_OF_UNSEGMENTED
        tokens = []
        for word in folded.split():
            kinds = _kinds(word)
            if not self._has_punctuation:
                kinds = kinds.replace(".", "a")
            if word.lower() in self._whole_labels or _SPECIAL_WORD.fullmatch(word):
                tokens.append(word)
            else:
                tokens += (word[slice(*x.span())] for x in token.finditer(kinds))
        return tokens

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
