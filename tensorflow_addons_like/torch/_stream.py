"""Streams outside TorchScript. They read as torch.classes.tfal.CTCStream does."""

from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

import torch

from tensorflow_addons_like.ctc import _checks
from tensorflow_addons_like.torch import _inputs, _op, _state

_OPS = {
    name: getattr(torch.ops._tfal, name).default
    for name in ("stream", "feed", "finish", "text", "new_words")
}


def _call(name: str, *arguments: Any) -> Any:
    if torch.compiler.is_dynamo_compiling():  # No graph may hold these ops.
        return torch.compiler.disable(_op.run)(_OPS[name], *arguments)
    return _op.run(_OPS[name], *arguments)


def _text(text: torch.Tensor) -> str:
    return text.numpy().tobytes().decode()


def _one_result(lists: torch.Tensor) -> list[Any]:
    return [field for (field,) in _op.unpickled(lists)]


class _Owner:
    """Owns an object in the library."""

    _drop: Callable[[int], None]
    _number = 0  # That of no object.

    def __del__(self) -> None:
        self._drop(self._number)

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be saved or copied")


class CTCHypothesis(NamedTuple):
    """A finished stream's result."""

    text: str
    score: float
    labels: list[int]
    words: list[str]
    word_start: list[int]
    word_end: list[int]
    word_confidence: list[float]


class CTCPartial(_Owner):
    """A stream's result after one chunk, with the fields of `ctc.Partial`."""

    _drop = staticmethod(_state.kernel("drop_partial"))

    def __init__(self, number: int, silent_frames: int) -> None:
        self._number = number
        self.silent_frames = silent_frames

    @property
    def text(self) -> str:
        return _text(_call("text", self._number, False))

    @property
    def stable(self) -> str:
        return _text(_call("text", self._number, True))

    @property
    def new_words(self) -> list[tuple[str, int, int, float]]:
        _, _, *words = _one_result(_call("new_words", self._number))
        return list(zip(*words, strict=True))


class CTCStream(_Owner):
    """One input's search. Use it from one thread at a time."""

    _drop = staticmethod(_state.kernel("drop_stream"))

    def __init__(
        self, state: torch.Tensor, hotwords: Any, flush_after: int | None
    ) -> None:
        if flush_after is not None:
            flush_after = _checks.integer("flush_after", flush_after)
        self._number = _call("stream", state, _inputs.hotwords(hotwords), flush_after)

    def feed(self, chunk: Any) -> CTCPartial:
        """Takes the next `[time, classes]`. A bad chunk changes nothing."""
        return CTCPartial(*_call("feed", self._number, *_inputs.emissions(chunk)))

    def flush(self) -> CTCPartial:
        """Ends the word and makes all the text final."""
        return CTCPartial(*_call("feed", self._number, None, None))

    def finish(self) -> CTCHypothesis:
        """Closes the stream, and returns its result."""
        score, lists = _call("finish", self._number)
        text, *others = _one_result(lists)
        return CTCHypothesis(text, score, *others)
