"""The decoder as a module that scripts."""

from typing import Any, NamedTuple

import torch

from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc import _hosts, _options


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
def as_phrases(hotwords: list[str]) -> list[str]:
    if isinstance(hotwords, dict):  # Its weights would be lost.
        raise TypeError("hotwords must be a list of strings, not dict")
    return [phrase for phrase, _ in _options.hotword_pairs(hotwords)]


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
        emissions: torch.Tensor,
        lengths: torch.Tensor | None = None,
        hotwords: list[str] | None = None,
    ):
        """Decodes a batch on the CPU's intra-op threads, to a named tuple.

        Args:
            emissions: `[batch, time, classes]`, of any float type, on any device.
            lengths: int32 or int64 `[batch]`. Frames past an item's length are never
                read. None reads them all.
            hotwords: Phrases for all items. They add to the decoder's.
        """
        if not torch.jit.is_scripting():
            if torch.compiler.is_dynamo_compiling():  # Its graphs cannot hold strings.
                return torch.compiler.disable(self.forward)(
                    emissions, lengths, hotwords
                )
            emissions = as_tensor(emissions)
            lengths = None if lengths is None else as_tensor(lengths)
            hotwords = None if hotwords is None else as_phrases(hotwords)
        if self._nbest is None:
            return CTCDecoderOutput(*self._decoder.decode(emissions, lengths, hotwords))
        else:
            return CTCNbestOutput(
                *self._decoder.decode_nbest(emissions, self._nbest, lengths, hotwords)
            )

    @torch.jit.export
    def stream(self, hotwords: list[str] | None = None):  # type: ignore[no-untyped-def]
        """Returns a torch.classes.tfal.CTCStream, for one input that comes in chunks.

        Its `feed(chunk)` takes `[time, classes]`, and returns an object with `text`,
        `stable` and `new_words`. Its `finish()` returns one with the fields of
        `CTCDecoderOutput`, for the best text alone.
        """
        if not torch.jit.is_scripting():
            hotwords = None if hotwords is None else as_phrases(hotwords)
        return self._decoder.stream(hotwords)

    def extra_repr(self) -> str:
        return "" if self._nbest is None else f"nbest={self._nbest}"
