"""Stands in for `kenlm`, as far as pyctcdecode's `LanguageModel` needs it."""

import os
from collections.abc import Iterable

from tensorflow_addons_like import ctc


class Model:
    """Any file that `ctc.LanguageModel.load` reads."""

    def __init__(
        self,
        path: str | bytes | os.PathLike[str],
        *,
        words: Iterable[str] | None = None,
    ) -> None:
        self.path = os.fsencode(os.path.abspath(path))
        self.model = ctc.LanguageModel.load(os.fsdecode(path), words=words)

    @property
    def order(self) -> int:
        return self.model.order

    def __contains__(self, word: str) -> bool:
        return word in self.model


def __getattr__(name: str) -> object:
    raise AttributeError(
        f"kenlm is not installed, and its stand-in from pyctcdecode.install() has "
        f"only Model, not {name}"
    )
