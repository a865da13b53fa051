"""The decoder as a module of tensors only, for torch.compile and torch.export."""

import dataclasses
from typing import Any, NamedTuple, NoReturn, Self

import torch
from torch._library.fake_class_registry import register_fake_class
from torch.utils import _pytree

from tensorflow_addons_like import ctc
from tensorflow_addons_like.torch._decoder import (
    as_emissions,
    as_item_phrases,
    as_phrases,
    as_tensor,
    flatten,
    flatten_optional,
    to_script_object,
)


class CTCLabelOutput(NamedTuple):
    """A batch's best label sequences.

    Attributes:
        labels: int64 class indices `[batch, time]`, padded with -1.
        label_lengths: int64 `[batch]`.
        score: float32 `[batch]`, in natural logs.
    """

    labels: torch.Tensor
    label_lengths: torch.Tensor
    score: torch.Tensor


# The names under which a .pt2 file stores these structures.
_pytree._register_namedtuple(
    CTCLabelOutput, serialized_type_name="tensorflow_addons_like.torch.CTCLabelOutput"
)
_pytree._register_namedtuple(
    ctc.TopK, serialized_type_name="tensorflow_addons_like.ctc.TopK"
)
# It also holds the example inputs, as a pickle.
torch.serialization.add_safe_globals([ctc.TopK])


@dataclasses.dataclass
class _FakeDecoder:
    """Stands in for the decoder while tracing."""

    checksum: int

    @classmethod
    def __obj_unflatten__(cls, fields: Any) -> Self:
        return cls(**dict(fields))

    def decode(self, *args: Any) -> NoReturn:
        raise RuntimeError(
            "CTCDecoder gives strings, which a graph cannot hold; use CTCLabelDecoder"
        )

    decode_nbest = decode_items = decode_items_nbest = stream = decode
    decode_top_k = decode_top_k_nbest = stream_with_flushes = decode


def _fake_decode_labels(
    decoder: Any, emissions: torch.Tensor, *rest: Any
) -> tuple[torch.Tensor, ...]:
    if emissions.dim() != 3:
        raise RuntimeError(
            "the batch must be [batch, time, classes], "
            f"but has shape {tuple(emissions.shape)}"
        )
    batch, time, _ = emissions.shape
    return (
        emissions.new_empty((batch, time), dtype=torch.int64),
        emissions.new_empty(batch, dtype=torch.int64),
        emissions.new_empty(batch, dtype=torch.float32),
    )


register_fake_class("tfal::CTCDecoder", _FakeDecoder)  # type: ignore[arg-type, unused-ignore]
torch.library.register_fake("tfal::ctc_decode_labels", _fake_decode_labels)
torch.library.register_fake("tfal::ctc_decode_item_labels", _fake_decode_labels)
torch.library.register_fake("tfal::ctc_decode_top_k_labels", _fake_decode_labels)


class CTCLabelDecoder(torch.nn.Module):
    """Gives `CTCDecoder`'s labels and scores as tensors, on the emissions' device.

    It works under `torch.compile(fullgraph=True)`, non-strict `torch.export` and
    TorchScript.

    Args:
        decoder: The labels, options, hotwords and model. It is copied, not kept.
    """

    def __init__(self, decoder: ctc.Decoder) -> None:
        super().__init__()
        self._decoder = to_script_object(decoder)

    def forward(
        self,
        emissions: torch.Tensor | tuple[torch.Tensor, torch.Tensor],
        lengths: torch.Tensor | None = None,
        hotwords: list[str] | None = None,
        item_hotwords: list[list[str] | None] | None = None,
    ) -> CTCLabelOutput:
        """Takes `CTCDecoder`'s arguments. A trace holds the hotwords as constants."""
        if not torch.jit.is_scripting():
            emissions = as_emissions(emissions)
            lengths = None if lengths is None else as_tensor(lengths)
            if not torch.compiler.is_compiling():
                hotwords = None if hotwords is None else as_phrases(hotwords)
                if item_hotwords is not None:
                    item_hotwords = as_item_phrases(item_hotwords)
        if not isinstance(emissions, torch.Tensor):
            results = torch.ops.tfal.ctc_decode_top_k_labels(
                self._decoder,
                *emissions,
                lengths,
                hotwords,
                *flatten_optional(item_hotwords),
            )
        elif item_hotwords is None:
            results = torch.ops.tfal.ctc_decode_labels(
                self._decoder, emissions, lengths, hotwords
            )
        else:
            results = torch.ops.tfal.ctc_decode_item_labels(
                self._decoder, emissions, lengths, hotwords, *flatten(item_hotwords)
            )
        return CTCLabelOutput(*results)
