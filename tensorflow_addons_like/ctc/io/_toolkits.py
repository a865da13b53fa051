"""The labels that one toolkit or another keeps in a form of its own."""

import importlib
import itertools
import os
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

_PRINTABLE_ASCII = range(0x20, 0x7F)
_ONNX_KEYS = ("character", "labels", "vocab", "vocabulary", "tokens", "alphabet")
_SPECIAL = re.compile(r"<.+>|")


def import_extra(module: str, source: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise ValueError(f"{source}: to read this, pip install {module}") from None


def sentencepiece_pieces(path: str) -> list[str]:
    sentencepiece = import_extra("sentencepiece", path)
    with open(path, "rb") as file:
        data = file.read()
    try:
        model = sentencepiece.SentencePieceProcessor()
        model.LoadFromSerializedProto(data)
        return [model.IdToPiece(i) for i in range(model.GetPieceSize())]
    except (RuntimeError, ValueError):
        raise ValueError(f"{path}: this is not a whole SentencePiece model") from None


def onnx_metadata(path: str) -> tuple[str, str]:
    """Returns the key under which a model holds its labels, and their text."""
    onnx = import_extra("onnx", path)
    try:
        model = onnx.load(path, format="protobuf", load_external_data=False)
    except import_extra("google.protobuf.message", path).DecodeError:
        raise ValueError(f"{path}: this is not a whole ONNX model") from None
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    for key in filter(metadata.get, _ONNX_KEYS):
        return key, metadata[key]
    raise ValueError(
        f"{path}: the metadata has no labels under any of {', '.join(_ONNX_KEYS)}"
    )


def paddle_reverses(path: str, model_name: str, labels: list[str]) -> bool:
    """PaddleOCR looks for "arabic" in its dictionary's path, or in its model's name."""
    names = [model_name, *os.path.abspath(path).split(os.sep)[-2:]]
    letters = [unicodedata.bidirectional(x) for x in "".join(labels) if x.isalpha()]
    # Another dictionary may lie in that folder, and a large one has a few such letters.
    is_arabic = 10 * letters.count("AL") > len(letters)
    return is_arabic and any("arabic" in name.lower() for name in names)


def undo_nemo_vocabulary(labels: list[str]) -> list[str]:
    """NeMo's vocab.txt writes SentencePiece's pieces as WordPiece's, without <unk>."""
    if (
        [label for label in labels if "▁" in label] != ["▁"]
        or not any(re.match("##.", label) for label in labels)
        or any(re.fullmatch(r"<.+>|\[.+\]", label) for label in labels)
    ):
        return labels
    pieces = (x[2:] if re.match("##.", x) else f"▁{x.strip('▁')}" for x in labels)
    return ["<unk>", *pieces]


def _byte_characters(kept: Iterable[int], others: Iterable[int]) -> list[str]:
    """A character for each byte: its own if that is `kept`, or the next of `others`."""
    own, spare = set(kept), iter(others)
    return [chr(byte if byte in own else next(spare)) for byte in range(256)]


def undo_icefall_bytes(labels: list[str]) -> list[str]:
    """Respells icefall's byte-level pieces in the usual byte map, whose space is Ġ."""
    # Its characters are those that SentencePiece's normalising leaves alone.
    stable = (
        c for c in itertools.count(0x100) if unicodedata.is_normalized("NFKC", chr(c))
    )
    icefall = _byte_characters(_PRINTABLE_ASCII, stable)
    icefall[ord(" ")] = "▁"
    used = set("".join(x for x in labels if not _SPECIAL.fullmatch(x)))
    # Latvian or Croatian letters lie in the map too, but none as far in as the bytes
    # that begin a character of three.
    if "▁" not in used or used - set(icefall) or used.isdisjoint(icefall[0xE0:0xF0]):
        return labels
    printable = {*range(0x21, 0x7F), *range(0xA1, 0x100)} - {0xAD}
    usual = _byte_characters(printable, itertools.count(0x100))
    table = str.maketrans(dict(zip(icefall, usual, strict=True)))
    return [x if _SPECIAL.fullmatch(x) else x.translate(table) for x in labels]
