"""Writes other scripts in Latin letters, as the labels of MMS's aligner need them."""

import functools
import unicodedata
from collections.abc import Iterable
from typing import Any


def is_latin(characters: Iterable[str]) -> bool:
    """Whether most of the letters are."""
    names = [unicodedata.name(c, "") for c in characters if c.isalpha()]
    return 2 * sum(name.startswith("LATIN") for name in names) > len(names)


@functools.cache
def _library() -> Any:
    import uroman  # Its tables take seconds to load.

    return uroman.Uroman()


def _edges(text: str, kind: str) -> Any:
    import uroman

    return _library().romanize_string(text, rom_format=uroman.RomFormat[kind])


def _sound_of(numeral: str) -> str:
    sounds = (x.txt for x in _edges(numeral, "LATTICE") if x.type.startswith("rom"))
    return next(sounds, numeral)


def romanised(text: str) -> list[str]:
    """Each character's letters. Of several that sound as one, the first has all."""
    letters = [""] * len(text)
    for edge in _edges(text, "EDGES"):
        if any(map(str.isdigit, edge.txt)):  # The library gives 三 its value.
            letters[edge.start : edge.end] = map(_sound_of, text[edge.start : edge.end])
        else:
            letters[edge.start] += edge.txt
    return letters
