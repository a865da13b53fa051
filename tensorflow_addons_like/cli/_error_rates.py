"""Word and character error rates, and the greedy decoding to compare them with."""

import dataclasses
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tensorflow_addons_like import ctc

_SPECIAL_LABEL = re.compile(r"<.+>|\[.+\]")
_APOSTROPHES = "'’‘ʼ"


class Normalizer:
    """Drops the letter case and the punctuation that a set of labels cannot write."""

    def __init__(self, labels: Iterable[str]) -> None:
        letters = "".join(
            label.removeprefix("Ġ")
            for label in labels
            if not _SPECIAL_LABEL.fullmatch(label)
        )
        self._alphabet = set(letters)
        self._fold = letters in (letters.lower(), letters.upper())
        self._apostrophe = next((c for c in _APOSTROPHES if c in letters), "")
        self._has_quotes = '"' in letters

    def _replace(self, match: re.Match[str]) -> str:
        mark = match[0]
        if mark in _APOSTROPHES:
            return mark if mark in self._alphabet else self._apostrophe
        if mark in "“”„" and mark not in self._alphabet and self._has_quotes:
            return '"'
        kind = unicodedata.category(mark)
        if mark in self._alphabet or not (kind[0] == "P" or kind == "Cf"):
            return mark
        return "" if kind == "Cf" else " "

    def __call__(self, text: str) -> str:
        text = unicodedata.normalize("NFC", text.lower() if self._fold else text)
        if "‘" not in self._alphabet:
            text = re.sub(r"(?<!\w)‘(.*?)’(?!\w)", r"\1", text)
        return " ".join(re.sub(r"[^\w\s]|[_ʼ]", self._replace, text).split())


@dataclasses.dataclass(frozen=True)
class Errors:
    """Edits, and the lengths of the references. Spaces count as characters."""

    word_edits: int = 0
    words: int = 0
    character_edits: int = 0
    characters: int = 0

    @classmethod
    def between(cls, reference: str, text: str) -> Self:
        from rapidfuzz.distance import Levenshtein

        words = reference.split()
        # The hint makes an hour's text take a fraction of the time.
        return cls(
            Levenshtein.distance(words, text.split(), score_hint=len(words) // 8),
            len(words),
            Levenshtein.distance(reference, text, score_hint=len(reference) // 16),
            len(reference),
        )

    def __add__(self, other: "Errors") -> "Errors":
        return Errors(
            self.word_edits + other.word_edits,
            self.words + other.words,
            self.character_edits + other.character_edits,
            self.characters + other.characters,
        )

    def cells(self) -> list[str]:
        return [
            f"{100 * edits / size:.2f}% ({edits}/{size})" if size else f"- ({edits}/0)"
            for edits, size in (
                (self.word_edits, self.words),
                (self.character_edits, self.characters),
            )
        ]


def table(rows: Sequence[tuple[str, Errors]]) -> str:
    lines = [["", "word errors", "character errors"]]
    lines += [[name, *errors.cells()] for name, errors in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        f"{name:<{widths[0]}}  {words:>{widths[1]}}  {characters:>{widths[2]}}"
        for name, words, characters in lines
    )


class Greedy:
    """Takes each frame's best label."""

    def __init__(self, decoder: ctc.Decoder) -> None:
        options = decoder.options
        self._speller = ctc.Decoder(
            decoder.labels,
            blank=options["blank"],
            word_boundary=options["word_boundary"],
            input_type="probabilities",
        )

    def __call__(self, emissions: NDArray[Any]) -> str:
        certain = np.zeros(emissions.shape, np.float16)
        certain[np.arange(len(emissions)), emissions.argmax(axis=1)] = 1
        return self._speller.decode(certain).text
