"""The decoder as a module that scripts."""

from typing import Any, NamedTuple

import torch

from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc import _checks, _hosts, _hotword, _native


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


def to_script_object(decoder: ctc.Decoder) -> Any:
    """Copies `decoder` into a torch.classes.tfal.CTCDecoder."""
    # PyTorch warns of a buffer that is not writable.
    contents = bytearray(_hosts.file_contents(decoder))
    return torch.classes.tfal.CTCDecoder(torch.frombuffer(contents, dtype=torch.uint8))


@torch.jit.unused
def as_tensor(value: torch.Tensor) -> torch.Tensor:
    """Outside TorchScript, arrays and lists may stand in for tensors."""
    return value if isinstance(value, torch.Tensor) else torch.as_tensor(value)


@torch.jit.unused
def as_emissions(
    value: torch.Tensor | tuple[torch.Tensor, torch.Tensor],
) -> torch.Tensor | tuple[torch.Tensor, torch.Tensor]:
    if isinstance(value, ctc.TopK):
        return as_tensor(value[0]), as_tensor(value[1])
    if isinstance(value, tuple) and [*map(torch.is_tensor, value)] == [True, True]:
        return value
    return as_tensor(value)  # type: ignore[arg-type]


@torch.jit.unused
def as_phrases(hotwords: list[str]) -> list[str]:
    if isinstance(hotwords, dict):  # Its weights would be lost.
        raise TypeError("hotwords must be a list of strings, not dict")
    listed = _checks.listed("hotwords", hotwords, _native.MAX_HOTWORDS)
    return _checks.strings("hotwords", map(_hosts.spelled_out, listed))


@torch.jit.unused
def as_item_phrases(item_hotwords: list[list[str] | None]) -> list[list[str] | None]:
    lists = _hotword.item_hotword_lists(item_hotwords)
    return [None if own is None else as_phrases(own) for own in lists]


def flatten(item_hotwords: list[list[str] | None]) -> tuple[list[str], list[int]]:
    """Returns all the phrases in a row, and each item's number of them."""
    phrases: list[str] = []
    counts: list[int] = []
    for own in item_hotwords:
        if own is None:
            counts.append(0)
        else:
            phrases.extend(own)
            counts.append(len(own))
    return phrases, counts


def flatten_optional(
    item_hotwords: list[list[str] | None] | None,
) -> tuple[list[str], list[int] | None]:
    if item_hotwords is None:
        phrases: list[str] = []
        return phrases, None
    return flatten(item_hotwords)


class CTCDecoder(torch.nn.Module):
    """A `ctc.Decoder` as a module. `torch.jit.save` and pickle carry its contents.

    It has no parameters or buffers, so it adds nothing to a `state_dict`.

    Args:
        decoder: The labels, options, hotwords and model. It is copied, not kept.
        nbest: How many texts to give for each item, best first and filled up with
            empty ones at -inf. None gives the best, with no axis for it.
    """

    def __init__(self, decoder: ctc.Decoder, nbest: int | None = None) -> None:
        super().__init__()
        self._nbest = _hosts.checked_nbest(nbest)
        self._decoder = to_script_object(decoder)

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
            if torch.compiler.is_dynamo_compiling():  # Its graphs cannot hold strings.
                return torch.compiler.disable(self.forward)(
                    emissions, lengths, hotwords, item_hotwords
                )
            emissions = as_emissions(emissions)
            lengths = None if lengths is None else as_tensor(lengths)
            hotwords = None if hotwords is None else as_phrases(hotwords)
            if item_hotwords is not None:
                item_hotwords = as_item_phrases(item_hotwords)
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
        """Returns a torch.classes.tfal.CTCStream, for one input that comes in chunks.

        Its `feed(chunk)` takes `[time, classes]`, and like `flush()` returns an object
        with the fields of `ctc.Partial`. Its `finish()` returns one with those of
        `CTCDecoderOutput`, for the best text alone. The arguments are those of
        `ctc.Decoder.stream`.
        """
        if not torch.jit.is_scripting():
            hotwords = None if hotwords is None else as_phrases(hotwords)
        return self._decoder.stream_with_flushes(hotwords, flush_after)

    def extra_repr(self) -> str:
        return "" if self._nbest is None else f"nbest={self._nbest}"
