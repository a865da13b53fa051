"""The ways in which the words of a text may be spoken."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tensorflow_addons_like.ctc.spoken import _languages

if TYPE_CHECKING:
    from tensorflow_addons_like.ctc.spoken._numerals import Numerals
    from tensorflow_addons_like.ctc.spoken._text_reader import TextReader

# Slots that are said one after another, with a break between them that may not be
# spoken. Each lists its alternatives, the likeliest first. An alternative is plain
# words, or "" if the slot may be silent.
Readings = tuple[tuple[str, ...], ...]


@functools.lru_cache(maxsize=8)
def _reader(name: str) -> "TextReader":
    # Slow to import, and most programs never read a number aloud.
    from tensorflow_addons_like.ctc.spoken._text_reader import TextReader

    return TextReader(name)


class SpokenForms:
    """Reads numbers, signs and abbreviations aloud. Cheap to make, and thread-safe.

    Raises:
        ValueError: There are no rules for the language.
    """

    def __init__(self, language: str) -> None:
        self._reader = _reader(_languages.checked(language))

    @property
    def numerals(self) -> "Numerals":
        return self._reader.numerals

    def of_words(self, words: Sequence[str]) -> list[Readings | None]:
        """Gives an entry for each word, which is None if it is said as written.

        Args:
            words: A text's words between spaces, with their punctuation.
        """
        return self._reader.read(words)
