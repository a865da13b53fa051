"""Labels in the form that pyctcdecode stores: "" is the blank, " " or ▁ a boundary."""

import collections
import json
import re
from collections.abc import Iterable
from typing import Self

BPE_TOKEN = "▁"
UNK_TOKEN = "⁇"
UNK_BPE_TOKEN = BPE_TOKEN + UNK_TOKEN + BPE_TOKEN


def _bracketed(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"^[<\[]{pattern}[>\]]$", re.IGNORECASE)


SPECIAL_TOKEN_PTN = _bracketed(".+")
BLANK_TOKEN_PTN = _bracketed("pad")
UNK_TOKEN_PTN = _bracketed("unk")


def _from_word_piece(label: str) -> str:
    is_special = label in ("", BPE_TOKEN, UNK_BPE_TOKEN) or SPECIAL_TOKEN_PTN.match(
        label
    )
    if is_special or label.startswith("##"):
        return label.removeprefix("##")
    return BPE_TOKEN + label


class Alphabet:
    """One label for each class. `build_alphabet` makes one from a model's labels."""

    def __init__(self, labels: list[str], is_bpe: bool) -> None:
        self._labels = list(labels)
        self._is_bpe = is_bpe

    @property
    def labels(self) -> list[str]:
        return list(self._labels)

    @property
    def is_bpe(self) -> bool:
        """Whether the labels are word pieces."""
        return self._is_bpe

    @classmethod
    def build_alphabet(cls, labels: Iterable[str]) -> Self:
        """Renames the special labels, and appends a blank if there is none."""
        names = list(labels)
        for label, count in collections.Counter(names).items():
            if count > 1:
                raise ValueError(f"the labels have a duplicate: {label!r}")
        is_bpe = any(name.startswith((BPE_TOKEN, "##")) for name in names)
        if is_bpe and any(" " in name for name in names):
            raise ValueError("the labels are word pieces, but one holds a space")
        if any(name.startswith("##") for name in names):
            names = list(map(_from_word_piece, names))
        for index, name in enumerate(names):
            if BLANK_TOKEN_PTN.match(name):
                names[index] = ""
            elif UNK_TOKEN_PTN.match(name):
                names[index] = UNK_BPE_TOKEN if is_bpe else UNK_TOKEN
        for stand_in, meant in () if is_bpe else (("|", " "), ("_", "")):
            if stand_in in names and meant not in names:
                names[names.index(stand_in)] = meant
        return cls(names if "" in names else [*names, ""], is_bpe)

    def dumps(self) -> str:
        """The text of alphabet.json."""
        return json.dumps({"labels": self._labels, "is_bpe": self._is_bpe})

    @classmethod
    def loads(cls, s: str) -> Self:
        match json.loads(s):
            case {"labels": list(labels), "is_bpe": bool(is_bpe)}:
                return cls(labels, is_bpe)
        raise ValueError('an alphabet needs a list "labels" and a boolean "is_bpe"')
