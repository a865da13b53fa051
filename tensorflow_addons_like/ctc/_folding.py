"""Finds the alphabet that the argument `fold_to` stands for."""

import weakref
from typing import Protocol

from tensorflow_addons_like.ctc import _native, _text


class HasLabels(Protocol):
    """A `ctc.Decoder`, whose own module imports the readers."""

    _core: _native.Decoder


_alphabets: "weakref.WeakKeyDictionary[HasLabels, _text.Alphabet]" = (
    weakref.WeakKeyDictionary()
)


def alphabet(decoder: HasLabels) -> _text.Alphabet:
    if not hasattr(decoder, "_core"):
        raise TypeError(f"fold_to must be a ctc.Decoder, not {type(decoder).__name__}")
    if decoder not in _alphabets:
        _alphabets[decoder] = _text.Alphabet(decoder._core.spec().labels)
    return _alphabets[decoder]
