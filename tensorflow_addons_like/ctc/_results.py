"""What decoding returns. Times are frames, and an end is exclusive."""

import types
import warnings
from typing import Any, NamedTuple, Protocol

from tensorflow_addons_like.ctc import _native
from tensorflow_addons_like.ctc._lazy import Lazy


class Span(NamedTuple):
    """A word or a label, with its frames and a confidence in [0, 1].

    `aligned` is false only for a word that `Decoder.align` could not place.
    """

    text: str
    start: int
    end: int
    confidence: float
    aligned: bool = True


class _Source(Protocol):
    """The core's result, which builds its lists when they are read, or a copy of it."""

    text: str
    score: float
    acoustic_score: float
    lm_score: float
    hotword_score: float
    labels: list[int]
    tokens: Any
    words: Any


class Hypothesis:
    """A decoded text, with its scores in natural logs and its best alignment."""

    def __init__(self, source: _Source, /) -> None:
        self._source = source

    @property
    def text(self) -> str:
        return self._source.text

    @property
    def score(self) -> float:
        """acoustic_score + lm_weight*lm_score + word_bonus*units + hotword_score."""
        return self._source.score

    @property
    def acoustic_score(self) -> float:
        """The log probability of all the text's alignments that the beam kept."""
        return self._source.acoustic_score

    @property
    def lm_score(self) -> float:
        """The language model's score before weighting, with unknown words' prices."""
        return self._source.lm_score

    @property
    def hotword_score(self) -> float:
        """The sum of the weights of the hotwords in the text."""
        return self._source.hotword_score

    @Lazy
    def labels(self) -> list[int]:
        """Class indices, without blanks and repeats."""
        return self._source.labels

    @Lazy
    def tokens(self) -> list[Span]:
        """One span for each of `labels`, with the label as its text."""
        return [Span(*token) for token in self._source.tokens]

    @Lazy
    def words(self) -> list[Span]:
        return [Span(*word) for word in self._source.words]

    def __getstate__(self) -> dict[str, Any]:
        state = {name: getattr(self, name) for name in _Source.__annotations__}
        # Plain tuples, so that a pickle depends on no other class.
        return state | {
            name: list(map(tuple, state[name])) for name in ("tokens", "words")
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._source = types.SimpleNamespace(**state)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Hypothesis):
            return NotImplemented
        return self.__getstate__() == other.__getstate__()

    def __hash__(self) -> int:
        return hash((self.text, self.score))

    def __repr__(self) -> str:
        return f"Hypothesis(text={self.text!r}, score={self.score:.4f})"


def adopt(result: _native.Result) -> Hypothesis:
    """Wraps the core's result, and warns the caller of a public method if it does."""
    if warning := result.warning:
        warnings.warn(warning, stacklevel=3)
    return Hypothesis(result)
