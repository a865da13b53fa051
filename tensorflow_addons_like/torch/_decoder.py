"""The decoder as a module that gives text."""

from typing import Any, NamedTuple

import torch
from torch.utils import _pytree

from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc import _hosts
from tensorflow_addons_like.torch import _op, _stream
from tensorflow_addons_like.torch._module import (
    DecoderModule,
    flatten,
    flatten_optional,
    read_aloud,
)
from tensorflow_addons_like.torch._padded import PaddedList


class CTCDecoderOutput(NamedTuple):
    """A batch's results: a float32 `score` of shape `[batch]`, and lists by item.

    Scores are natural logs. Times are frames, and an end is exclusive.
    """

    text: list[str]
    score: torch.Tensor
    labels: list[list[int]]
    words: list[list[str]]
    word_start: list[list[int]]
    word_end: list[list[int]]
    word_confidence: list[list[float]]


class CTCNbestOutput(NamedTuple):
    """`CTCDecoderOutput` with an axis after the batch, best first."""

    text: list[list[str]]
    score: torch.Tensor
    labels: list[list[list[int]]]
    words: list[list[list[str]]]
    word_start: list[list[list[int]]]
    word_end: list[list[list[int]]]
    word_confidence: list[list[list[float]]]


# The names under which a .pt2 file stores these structures.
for _output in (CTCDecoderOutput, CTCNbestOutput):
    _pytree._register_namedtuple(
        _output, serialized_type_name=f"tensorflow_addons_like.torch.{_output.__name__}"
    )

_FIELDS = CTCDecoderOutput._fields


def _may_break_graph() -> bool:
    """Whether torch.compile would end its graph at a size that depends on data."""
    try:
        shapes = torch._guards.TracingContext.get().fake_mode.shape_env  # type: ignore[union-attr]
        return not shapes.allow_dynamic_output_shape_ops  # type: ignore[union-attr]
    except AttributeError:  # A graph is right either way.
        return False


# As torch.compiler.assume_constant_result does. That imports Dynamo, which can crash
# beside TensorFlow.
vars(_may_break_graph)["_dynamo_marked_constant"] = True


def _decode(state: torch.Tensor, inputs: _op.Inputs, nbest: int | None) -> Any:
    output = CTCDecoderOutput if nbest is None else CTCNbestOutput
    if not torch.compiler.is_compiling() and not torch._C._is_tracing():
        return output(*_op.decode_to_lists(state, inputs, nbest))
    if torch.compiler.is_dynamo_compiling() and _may_break_graph():
        to_lists = torch.compiler.disable(_op.decode_to_lists)
        return output(*to_lists(state, inputs, nbest))
    tensors, device = _op.decode(state, inputs, nbest, _FIELDS)
    fields: list[Any] = [
        tensor.to(device) if name == "score" else PaddedList(name, tensor)
        for name, tensor in zip(_FIELDS, tensors, strict=True)
    ]
    return output(*fields)


class CTCDecoder(DecoderModule):
    """A `ctc.Decoder` as a module. Whatever saves the module saves the decoder.

    It has no parameters or buffers, so it adds nothing to a `state_dict`. Under
    `torch.export` and `fullgraph=True`, each list of its result is a `PaddedList`.

    Args:
        decoder: The labels, options, hotwords and model. It is copied, not kept.
        nbest: How many texts to give for each item, best first and filled up with
            empty ones at -inf. None gives the best, with no axis for it.
    """

    def __init__(self, decoder: ctc.Decoder, nbest: int | None = None) -> None:
        super().__init__(decoder)
        self._nbest = _hosts.checked_nbest(nbest)

    # TorchScript infers the result's type, which depends on `nbest`.
    def forward(  # type: ignore[no-untyped-def]
        self,
        emissions: torch.Tensor | tuple[torch.Tensor, torch.Tensor],
        lengths: torch.Tensor | None = None,
        hotwords: list[str] | None = None,
        item_hotwords: list[list[str] | None] | None = None,
    ):
        """Decodes a batch on the CPU's intra-op threads, to a named tuple.

        Args:
            emissions: `[batch, time, classes]`, of any float type, on any device.
                Or a `ctc.TopK` of tensors, which in TorchScript is a pair.
            lengths: int32 or int64 `[batch]`. Frames past an item's length are never
                read. None reads them all.
            hotwords: Phrases for all items. They add to the decoder's.
            item_hotwords: For each item, a list of its own or None, on top of those.
        """
        if not torch.jit.is_scripting():
            phrases = read_aloud(self._decoder_name, hotwords, item_hotwords)
            inputs = (emissions, lengths, *phrases)
            return _decode(self._state, inputs, self._nbest)
        if self._nbest is None:
            if not isinstance(emissions, torch.Tensor):
                best = self._decoder.decode_top_k(
                    *emissions, lengths, hotwords, *flatten_optional(item_hotwords)
                )
            elif item_hotwords is None:
                best = self._decoder.decode(emissions, lengths, hotwords)
            else:
                best = self._decoder.decode_items(
                    emissions, lengths, hotwords, *flatten(item_hotwords)
                )
            return CTCDecoderOutput(*best)
        else:
            if not isinstance(emissions, torch.Tensor):
                lists = self._decoder.decode_top_k_nbest(
                    *emissions,
                    self._nbest,
                    lengths,
                    hotwords,
                    *flatten_optional(item_hotwords),
                )
            elif item_hotwords is None:
                lists = self._decoder.decode_nbest(
                    emissions, self._nbest, lengths, hotwords
                )
            else:
                lists = self._decoder.decode_items_nbest(
                    emissions, self._nbest, lengths, hotwords, *flatten(item_hotwords)
                )
            return CTCNbestOutput(*lists)

    @torch.jit.export
    def stream(  # type: ignore[no-untyped-def]
        self, hotwords: list[str] | None = None, flush_after: int | None = None
    ):
        """Returns a stream, for one input that comes in chunks.

        Its `feed(chunk)` takes `[time, classes]`, and like `flush()` returns an object
        with the fields of `ctc.Partial`. Its `finish()` returns one with those of
        `CTCDecoderOutput`, for the best text alone. The arguments are those of
        `ctc.Decoder.stream`.
        """
        if not torch.jit.is_scripting():
            phrases, _ = read_aloud(self._decoder_name, hotwords, None)
            return _stream.CTCStream(self._state, phrases, flush_after)
        return self._decoder.stream_with_flushes(hotwords, flush_after)

    def extra_repr(self) -> str:
        return "" if self._nbest is None else f"nbest={self._nbest}"
