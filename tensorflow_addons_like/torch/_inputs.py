"""From what Python passes to the op's tensors."""

from typing import Any

import torch

from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc import _checks, _hosts, _hotword, _native
from tensorflow_addons_like.torch._padded import NO_TEXT

_NO_TEXT_CODE = ord(NO_TEXT)


def tensor(value: Any) -> torch.Tensor:
    """Arrays and lists may stand in for tensors."""
    return value if isinstance(value, torch.Tensor) else torch.as_tensor(value)


def emissions(value: Any) -> tuple[torch.Tensor, torch.Tensor | None]:
    """The values, and a TopK's classes."""
    if isinstance(value, torch.Tensor):
        return value, None
    if isinstance(value, ctc.TopK):
        return tensor(value[0]), tensor(value[1])
    if isinstance(value, tuple) and [*map(torch.is_tensor, value)] == [True, True]:
        return value[0], value[1]
    return tensor(value), None


def _joined(hotwords: Any) -> bytes:
    if isinstance(hotwords, dict):  # Its weights would be lost.
        raise TypeError("hotwords must be a list of strings, not dict")
    listed = _checks.listed("hotwords", hotwords, _native.MAX_HOTWORDS)
    try:  # A server passes long lists of plain phrases on every call.
        return NO_TEXT.join(map(str.encode, listed))
    except (TypeError, UnicodeEncodeError):
        phrases = _checks.strings("hotwords", map(_hosts.spelled_out, listed))
        return NO_TEXT.join(map(str.encode, phrases))


def _traced(hotwords: Any) -> list[int]:
    """`_joined`, in the little that Dynamo can trace."""
    if not torch.compiler.is_dynamo_compiling():
        return list(_joined(hotwords))
    if isinstance(hotwords, (str, dict)):
        raise TypeError("hotwords must be a list of strings")
    joined = []
    for phrase in hotwords:
        joined += [*phrase.encode(), _NO_TEXT_CODE]
    return joined


def _rows(lists: list[Any]) -> torch.Tensor:
    """The lists of phrases as padded `[lists, bytes]`."""
    join = _traced if torch.compiler.is_compiling() else _joined
    rows: list[Any] = [join([] if own is None else own) for own in lists]
    width = max([0] + [len(row) for row in rows])
    if torch.compiler.is_compiling() or not width:
        rows = [[*row] + [_NO_TEXT_CODE] * (width - len(row)) for row in rows]
        padded = torch.tensor(rows, dtype=torch.uint8, device="cpu")
    else:  # PyTorch warns of a buffer that is not writable.
        text = bytearray().join([row.ljust(width, NO_TEXT) for row in rows])
        padded = torch.frombuffer(text, dtype=torch.uint8)
    return padded.view(len(rows), width)


def hotwords(phrases: Any) -> torch.Tensor | None:
    if phrases is None or isinstance(phrases, torch.Tensor):
        return phrases
    return _rows([phrases])[0]


def item_hotwords(lists: Any) -> torch.Tensor | None:
    if lists is None or isinstance(lists, torch.Tensor):
        return lists
    if not torch.compiler.is_dynamo_compiling():
        lists = _hotword.item_hotword_lists(lists)
    return _rows(lists)
