"""Calls the library's ops, and gives tfal::ctc_decode its shapes in a trace."""

import pickle
import warnings
from collections.abc import Sequence
from typing import Any

import torch

from tensorflow_addons_like.torch import _inputs

# A module's emissions, lengths, hotwords and item_hotwords.
Inputs = tuple[Any, Any, Any, Any]

_DECODE = torch.ops.tfal.ctc_decode.default
_DECODE_TO_LISTS = torch.ops._tfal.decode.default
# Each field's type, and what its last axis counts.
_FIELDS = {
    "text": (torch.uint8, "bytes of text"),
    "score": (torch.float32, None),
    "labels": (torch.int64, "labels"),
    "wide_labels": (torch.int64, "frames"),
    "label_lengths": (torch.int64, None),
    "words": (torch.uint8, "bytes of words"),
    "word_start": (torch.int64, "words"),
    "word_end": (torch.int64, "words"),
    "word_confidence": (torch.float32, "words"),
}


def _warn(text: torch.Tensor) -> bool:
    try:
        warnings.warn(bytes(text.tolist()).decode(), stacklevel=1)
    except UserWarning:  # No exception can pass through the library.
        return False
    return True


def run(op: Any, *arguments: Any) -> Any:
    """Calls an op. On the stable ABI it can raise only a plain RuntimeError."""
    try:
        return op(*arguments)
    except RuntimeError as error:
        message = str(error)
        if message == "out of memory":
            raise torch.OutOfMemoryError(message) from None
        if message.startswith("UserWarning: "):
            raise UserWarning(message.partition(" ")[2]) from None
        if message.endswith(" values") and (
            "must be integers, not" in message or "real numbers, not" in message
        ):
            raise TypeError(message) from None
        raise


def unpickled(lists: torch.Tensor) -> Any:
    """Reads what a private op has just written. pickled.h describes it."""
    return pickle.loads(lists.numpy().data)


def _arguments(inputs: Inputs) -> tuple[Any, ...]:
    emissions, lengths, hotwords, item_hotwords = inputs
    return (
        *_inputs.emissions(emissions),
        None if lengths is None else _inputs.tensor(lengths),
        _inputs.hotwords(hotwords),
        _inputs.item_hotwords(item_hotwords),
    )


def decode(
    state: torch.Tensor, inputs: Inputs, nbest: int | None, fields: Sequence[str]
) -> tuple[list[torch.Tensor], torch.device]:
    """Returns the padded fields on the CPU, and the emissions' device."""
    values, *rest = _arguments(inputs)
    arguments = (state, values, *rest, nbest, ",".join(fields))
    if torch.compiler.is_compiling():
        return _DECODE(*arguments), values.device
    return run(_DECODE, *arguments), values.device


def decode_to_lists(state: torch.Tensor, inputs: Inputs, nbest: int | None) -> Any:
    """Returns the fields of `CTCDecoderOutput`. No graph can hold this."""
    arguments = _arguments(inputs)
    score, lists = run(_DECODE_TO_LISTS, state, *arguments, nbest)
    if not arguments[0].is_cpu:
        # A lazy device wraps an op's results, and NumPy cannot read those.
        score, lists = score.to(arguments[0].device), lists.to("cpu", copy=True)
    text, *others = unpickled(lists)
    return text, score, *others


def fake_fields(
    emissions: torch.Tensor, nbest: int | None, fields: Sequence[str], device: Any
) -> list[torch.Tensor]:
    if emissions.dim() != 3:
        raise RuntimeError(
            "the batch must be [batch, time, classes], "
            f"but has shape {tuple(emissions.shape)}"
        )
    batch, frames, _ = emissions.shape
    outer = [batch] if nbest is None else [batch, nbest]
    inner: dict[str | None, list[Any]] = {None: [], "frames": [frames]}
    outputs = []
    for dtype, axis in map(_FIELDS.__getitem__, fields):
        if axis not in inner:
            inner[axis] = [torch.library.get_ctx().new_dynamic_size()]
        shape = outer + inner[axis]
        outputs.append(emissions.new_empty(shape, dtype=dtype, device=device))
    return outputs


def _fake_decode(_: Any, emissions: torch.Tensor, *rest: Any) -> list[torch.Tensor]:
    *_, nbest, fields = rest
    return fake_fields(emissions, nbest, fields.split(","), "cpu")


torch.library.impl("_tfal::warn", "cpu", _warn)
torch.library.register_fake(_DECODE, _fake_decode)
# A search has no gradient.
_library = torch.library.Library("tfal", "IMPL")
_private_library = torch.library.Library("_tfal", "IMPL")
for _own, _name in [(_library, "ctc_decode"), (_private_library, "decode")]:
    _own.impl(_name, torch.library.fallthrough_kernel, "Autograd")
