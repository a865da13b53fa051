"""Spells a text that is to be aligned in a lexicon's phones."""

import re
import string

from tensorflow_addons_like.ctc import _native, _text
from tensorflow_addons_like.ctc.align import _choices

_PRIVATE_CHARACTERS = 0xF0000
_LONGEST_UNSPACED_WORD = 16
# An apostrophe stays with its word, and other marks stand alone.
_PARTS = re.compile(r"((?!['’])[\W_])")


def _without_marks(word: str) -> str:
    return word.strip("".join(c for c in word if not _text.is_spoken(c)))


class Pronouncer:
    """Stands in for a `_text.Speller`.

    The aligner works on letters, so each phone gets one. "read" is then spelled
    (abc|adc), of which a path takes either.

    Attributes:
        labels: The decoder's classes, with those letters for names.
    """

    def __init__(self, lexicon: _native.Lexicon, labels: _native.Labels) -> None:
        phones = _native.Phones(lexicon, labels)
        entries = phones.entries(lexicon)
        plain = string.ascii_letters + string.digits
        used = sorted({label for _, spelling in entries for label in spelling})
        letters = {
            label: plain[i] if i < len(plain) else chr(_PRIVATE_CHARACTERS + i)
            for i, label in enumerate(used)
        }
        letters |= dict.fromkeys(phones.pauses, " ")
        names = [letters.get(phones.first_alike(i), "") for i in range(len(labels))]
        boundary = " " if phones.pauses else None
        self.labels = _native.Labels(names, labels.blank, boundary)
        self.keys = _native.Keys(self.labels, False)
        self._has_break = phones.has_separator
        self._words: dict[str, dict[bytes, None]] = {}
        for word, spelling in entries:
            key = "".join([letters[label] for label in spelling]).encode()
            self._words.setdefault(_native.caseless(word), {})[key] = None

    def spell(self, word: str) -> list[_text.Spelling]:
        """One spelling, unless the word has characters of a script without spaces."""
        if not any(map(_text.is_unspaced, word)):
            return [self._spelling(word)]
        spellings = []
        while word:
            sizes = range(min(len(word), _LONGEST_UNSPACED_WORD), 0, -1)
            size = next(
                (n for n in sizes if _native.caseless(word[:n]) in self._words), 0
            )
            if not size or not _text.is_unspaced(word[0]):
                ends = (i for i, c in enumerate(word) if _text.is_unspaced(c))
                size = max(size, next(ends, len(word)), 1)
            spellings.append(self._spelling(word[:size]))
            word = word[size:]
        return spellings

    def _spelling(self, word: str) -> _text.Spelling:
        if not _text.is_spoken(word):
            return _text.Spelling(word)
        keys = [self._key(word)]
        if not keys[0]:  # "red-book" may be said as its parts.
            parts = filter(_text.is_spoken, _PARTS.split(word))
            keys = list(map(self._key, parts))
        if not keys or not all(keys):
            return _text.Spelling(word)
        optional = [len(b" ".join(keys[:i])) for i in range(1, len(keys))]
        return _text.Spelling(word, b" ".join(keys), tuple(optional), self._has_break)

    def _key(self, word: str) -> bytes:
        """A mark at either end may be the word's own, as in "'em", or the text's."""
        bare = _without_marks(word)
        start = word.index(bare)
        variants: dict[bytes, None] = {}
        for begin in (start, max(start - 1, 0), 0):
            for end in (start + len(bare), start + len(bare) + 1, len(word)):
                variants |= self._words.get(_native.caseless(word[begin:end]), {})
        return _choices.one_of(_text.Spelling(word, key) for key in variants).key
