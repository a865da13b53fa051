"""What labels spell, and texts as labels can write them. The core decides both."""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from tensorflow_addons_like.ctc import _native

# In lower case. The first that is present is the blank.
BLANK_NAMES = _native.BLANK_NAMES

# What `_kind` gives for each of the core's kinds.
_KINDS = {"mark": "^", "other": "^", "punctuation": ".", "symbol": ".", "space": " "}
_SPECIAL_WORD = re.compile(r"<.+>|\[.+\]")
# These match a text's kinds, as `_kind` writes them.
_SINGLE_QUOTES = re.compile(r"(?<![au])‘[^‘]*?’(?![au])")
_SPACED_WORD = r"a(?:\^|\.?a)*"
_TOKEN = re.compile(rf"{_SPACED_WORD}|u[u^]*|.\^*")
_TOKEN_OF_UNSEGMENTED = re.compile(rf"{_SPACED_WORD}|.\^*")
_PHRASE_UNIT = re.compile(r"a(?:\^|'?a)*|[^ ]\^*")
# In letters of Thai or kana. An ideograph counts as three.
_LONGEST_UNSPACED_WORD = 24
_FIRST_IDEOGRAPH = "\u3400"


def is_unspaced(character: str) -> bool:
    """Whether its script is written without spaces between words."""
    return _native.is_unspaced(ord(character))


def is_spoken(word: str) -> bool:
    """False for punctuation that stands alone."""
    return _native.is_spoken(word)


def is_punctuation(character: str) -> bool:
    return _native.kind_of(ord(character)) is _native.CharacterKind.punctuation


@functools.cache
def _kind(character: str) -> str:
    """Gives "u" for an unspaced letter, "a" for another or a digit, and "^" for an
    accent. Punctuation and symbols give "."; a space is itself.
    """
    kind = _native.kind_of(ord(character)).name
    return "u" if kind == "letter" and is_unspaced(character) else _KINDS.get(kind, "a")


def _kinds(text: str) -> str:
    return "".join(map(_kind, text))


def _unquoted(text: str) -> str:
    """Drops pairs of single quotes, of which the second would be an apostrophe."""
    kinds = "".join(c if c in "‘’" else _kind(c) for c in text)
    pairs = _SINGLE_QUOTES.finditer(kinds)
    quotes = {at for pair in pairs for at in (pair.start(), pair.end() - 1)}
    return "".join(c for at, c in enumerate(text) if at not in quotes)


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


def phrase_units(text: str) -> Iterator[str]:
    """Cuts a text wherever a phrase may end, and drops the spaces.

    That is beside punctuation and the letters of a script without spaces, and after
    a Hangul syllable, since particles follow a name. No phrase begins at such a
    syllable unless the word does, so the later ones get a "-" before them.
    """
    if text.isascii() and text.replace(" ", "").isalnum():  # Most hotwords.
        yield from text.split()
        return
    kinds = "".join(
        c if c == "'" else "h" if "가" <= c <= "힣" else _kind(c) for c in text
    )
    for unit in _PHRASE_UNIT.finditer(kinds):
        start, end = unit.span()
        goes_on = kinds[start - 1 : end] == "hh" and start > 0
        yield "-" * goes_on + text[start:end]


class Spelling(NamedTuple):
    """How labels spell a word, or a character of a script without spaces."""

    text: str  # As written.
    key: bytes = b""  # Empty if they cannot spell it.
    optional: tuple[int, ...] = ()  # The offsets of bytes that may be left out.
    has_break: bool = True  # Whether the labels can spell the space beside it.
    skips: tuple[tuple[int, int], ...] = ()  # Ranges of bytes that may be left out.
    is_joined: bool = False  # Whether it is said with the word before, if not itself.


class Speller:
    """Spells the words of a text that is to be aligned."""

    def __init__(self, labels: _native.Labels) -> None:
        self.keys = _native.Keys(labels, False)
        self.spell = functools.lru_cache(maxsize=1 << 16)(self._spell_anew)

    def _spell_anew(self, word: str) -> list[Spelling]:
        return [Spelling(*part) for part in self.keys.spell_word(word)]


class Normaliser:
    """Puts references and corpora into the form that one set of labels writes.

    Attributes:
        characters: Those of the labels, but the blank and names such as [NOISE].
    """

    def __init__(self, labels: _native.Labels) -> None:
        keys = _native.Keys(labels, False)
        texts = [spelling.decode(errors="ignore") for spelling in keys.spellings()]
        kinds = zip(texts, keys.specials(), strict=True)
        self.characters = frozenset("".join(t for t, special in kinds if not special))
        self._whole_labels = {_native.caseless(text.strip()) for text in texts}
        # Where they are the only marks, these belong to words, as in "dogs'".
        self._has_punctuation = "." in _kinds("".join(self.characters - set("'’-")))
        self._writes_spaces = any(" " in text for text in texts) or bool(labels.joiner)
        self._fold_word = functools.lru_cache(maxsize=1 << 16)(keys.fold_word)

    @classmethod
    def from_names(
        cls, names: Sequence[str], blank: int | None, boundary: str | None = "auto"
    ) -> Self:
        """For labels without a decoder, which need not have a blank."""
        if blank is None and not any(name.lower() in BLANK_NAMES for name in names):
            names = [*names, ""]
        return cls(_native.Labels(list(names), blank, boundary))

    def fold(self, text: str, *, keep_breaks: bool = False) -> str:
        """Drops the case, accents and punctuation that the labels cannot write.

        Letters, digits and symbols that they lack stay. Fold both of two texts to
        compare them: labels of one case give lower case.

        Args:
            text: A reference, a decoded text, or a line of a corpus.
            keep_breaks: Keeps the breaks between words that the labels would not
                write, as a language model needs them.
        """
        if "‘" in text and "‘" not in self.characters:
            text = _unquoted(text)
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
            parts = [word[slice(*x.span())] for x in token.finditer(kinds)]
            is_whole = len(parts) > 1 and (
                _native.caseless(word) in self._whole_labels
                or _SPECIAL_WORD.fullmatch(word)
            )
            tokens += [word] if is_whole else parts
        return tokens
