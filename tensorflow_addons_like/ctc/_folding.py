"""Finds the normaliser that the argument `fold_to` stands for."""

import weakref
from typing import Protocol

from tensorflow_addons_like.ctc import _native, _text


class HasLabels(Protocol):
    """A `ctc.Decoder`, whose own module imports the readers."""

    _core: _native.Decoder


_normalisers: "weakref.WeakKeyDictionary[HasLabels, _text.Normaliser]" = (
    weakref.WeakKeyDictionary()
)


def normaliser(decoder: HasLabels) -> _text.Normaliser:
    if not hasattr(decoder, "_core"):
        raise TypeError(f"fold_to must be a ctc.Decoder, not {type(decoder).__name__}")
    if decoder not in _normalisers:
        spec = decoder._core.spec()
        _normalisers[decoder] = (
            _text.Normaliser(spec.labels)
            if spec.lexicon is None
            else _normaliser_of(spec.lexicon.words())
        )
    return _normalisers[decoder]


def _normaliser_of(words: list[str]) -> _text.Normaliser:
    """A lexicon cannot punctuate, though a few of its words may have marks."""
    plain = [word for word in words if word[0] not in "<[!"] or words
    characters = {c for c in set("".join(plain)) if _text.is_spoken(c) or c == "'"}
    if 2 * sum(_text.is_unspaced(word[0]) for word in plain) <= len(plain):
        characters.add(" ")
    return _text.Normaliser.from_names(sorted(characters), None)
