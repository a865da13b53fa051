"""The decoder as a module of tensors only, whose sizes follow the input's."""

from typing import NamedTuple

import torch
from torch.utils import _pytree

from tensorflow_addons_like import ctc
from tensorflow_addons_like.torch import _op
from tensorflow_addons_like.torch._module import (
    DecoderModule,
    flatten,
    flatten_optional,
    read_aloud,
)

_FIELDS = ("wide_labels", "label_lengths", "score")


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


# The name under which a .pt2 file stores this structure.
_pytree._register_namedtuple(
    CTCLabelOutput, serialized_type_name="tensorflow_addons_like.torch.CTCLabelOutput"
)


class CTCLabelDecoder(DecoderModule):
    """Gives `CTCDecoder`'s labels and scores as tensors, on the emissions' device.

    No size in its result depends on the data, so it never breaks a graph.

    Args:
        decoder: The labels, options, hotwords and model. It is copied, not kept.
    """

    def __init__(self, decoder: ctc.Decoder) -> None:
        super().__init__(decoder)

    def forward(
        self,
        emissions: torch.Tensor | tuple[torch.Tensor, torch.Tensor],
        lengths: torch.Tensor | None = None,
        hotwords: list[str] | None = None,
        item_hotwords: list[list[str] | None] | None = None,
    ) -> CTCLabelOutput:
        """Takes `CTCDecoder`'s arguments. A trace holds lists as constants."""
        if not torch.jit.is_scripting():
            phrases = read_aloud(self._decoder_name, hotwords, item_hotwords)
            inputs = (emissions, lengths, *phrases)
            tensors, device = _op.decode(self._state, inputs, None, _FIELDS)
            return CTCLabelOutput(*[tensor.to(device) for tensor in tensors])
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
