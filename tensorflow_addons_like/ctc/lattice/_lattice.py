"""The texts that a search found plausible."""

import math
import os
import warnings
from collections.abc import Callable
from typing import Any

from tensorflow_addons_like.ctc import _checks, _files, _progress, _results
from tensorflow_addons_like.ctc._direction import FrameOrder
from tensorflow_addons_like.ctc._lazy import Lazy
from tensorflow_addons_like.ctc._native import FormatError
from tensorflow_addons_like.ctc._results import Hypothesis, Span
from tensorflow_addons_like.ctc.lattice import _rescoring, _slf, _word_graph
from tensorflow_addons_like.ctc.lattice._alternatives import Places
from tensorflow_addons_like.ctc.lattice._word_graph import (
    Arc,
    Contents,
    Path,
    WordGraph,
)

_PICKLE_VERSION = 2


def _count(name: str, value: int) -> int:
    if (count := _checks.integer(name, value)) < 1:
        raise ValueError(f"{name} is {count}, but must be at least 1")
    return count


def _weight(name: str, value: float) -> float:
    if not 0 <= (weight := _checks.real(name, value)) < math.inf:
        raise ValueError(f"{name} is {weight}, but must be finite and not negative")
    return weight


class Lattice:
    """A graph of words, from `Decoder.lattice`. Immutable and picklable."""

    def __init__(
        self,
        decoded: Hypothesis,
        contents: Callable[[], tuple[Any, ...]],
        pattern: str | None,
        order: FrameOrder,
        frame_rate: float | None,
        /,
    ) -> None:
        # Times are places in that order, until they are handed out.
        self._order = order
        self._decoded = decoded
        self._read_contents = contents
        self._pattern = pattern
        self._frame_rate = frame_rate

    @Lazy
    def _contents(self) -> Contents:
        return Contents(*self._read_contents())

    @Lazy
    def _graph(self) -> WordGraph:
        return WordGraph(list(map(Arc._make, self._contents.arcs)))

    @Lazy
    def _places(self) -> Places:
        return Places(self._graph, self._decoded.words)

    @Lazy
    def _shares(self) -> dict[tuple[int, str], float]:
        return self._places.shares()

    def _weighed(self, result: Hypothesis) -> Hypothesis:
        weigh = self._places.weigh
        words = (weigh(word[:4], self._shares) for word in result.words)
        return self._order.hypothesis(_results.with_words(result, words))

    def _hypothesis(
        self, path: Path, score: float | None = None, first: Hypothesis | None = None
    ) -> Hypothesis:
        source = _word_graph.source_of(path, self._contents, score)
        result = Hypothesis(source, self._pattern, first)
        _results.set_origin(result, _results.origin_of(self._decoded))
        return self._weighed(result)

    @Lazy
    def best(self) -> Hypothesis:
        """What `decode` gives, but its words' confidences also weigh their rivals."""
        return self._weighed(self._decoded)

    def alternatives(self, hypothesis: Hypothesis | None = None) -> list[list[Span]]:
        """For each word of `best`, what may stand in its place, likeliest first.

        The word itself is among them. An alternative may be empty, or several words.
        Its confidence is its probability, and those of one place add up to 1.

        Args:
            hypothesis: Another of this lattice's, to take in the place of `best`.
        """
        if hypothesis is None:
            places = self._places
        elif isinstance(hypothesis, Hypothesis):
            words = map(self._order.inverse().span, hypothesis.words)
            places = Places(self._graph, list(words))
        else:
            kind = type(hypothesis).__name__
            raise TypeError(f"hypothesis must be a Hypothesis, not {kind}")
        return [list(map(self._order.span, place)) for place in places.alternatives()]

    def nbest(self, n: int) -> list[Hypothesis]:
        """Returns up to `n` distinct texts, best first."""
        count = _count("n", n)
        if not self._graph.arcs:
            return [self.best]
        results = [
            self.best
            if _word_graph.text_of(path) == self.best.text
            else self._hypothesis(path, first=self.best)
            for path in self._graph.best_paths(count)
        ]
        return sorted(results, key=lambda result: -result.score)

    def _score_stretches(
        self,
        scorer: _rescoring.Scorer,
        weights: _rescoring.Weights,
        candidates: int = _rescoring.CANDIDATES,
        *,
        show: Callable[[float], object],
    ) -> _rescoring.Table:
        if not self._graph.arcs:
            return []
        return _rescoring.score_stretches(
            self._graph, self._contents.lm_weight, scorer, weights, candidates, show
        )

    def rescore(
        self,
        scorer: _rescoring.Scorer,
        weight: float = _rescoring.DEFAULTS.weight,
        lm_weight: float = _rescoring.DEFAULTS.lm_weight,
        *,
        candidates: int = _rescoring.CANDIDATES,
        progress: bool = True,
    ) -> Hypothesis:
        """Returns the text that is best once a second model has had its say.

        Its score has both models' shares, at these weights.

        Args:
            scorer: `scorer(context, texts)` gives the natural-log probability of each
                text after the context, which is the text chosen so far.
            weight: The scorer's share in the score.
            lm_weight: Replaces the decoder's.
            candidates: The most texts that are scored for a stretch of up to 20 words.
            progress: Whether slow work shows a bar, if standard error is a terminal.
        """
        _rescoring.check_scorer(scorer)
        weights = _rescoring.Weights(
            _weight("weight", weight), _weight("lm_weight", lm_weight)
        )
        count = _count("candidates", candidates)
        layout = "{l_bar}{bar}| {elapsed}<{remaining}"
        with _progress.bar("Rescoring", progress, total=1, bar_format=layout) as show:
            stretches = self._score_stretches(scorer, weights, count, show=show)
        if not stretches:
            return self.best
        chosen = [_rescoring.choose(stretch, weights) for stretch in stretches]
        path = [arc for candidate in chosen for arc in candidate.path]
        return self._hypothesis(path, sum(x.score(weights) for x in chosen))

    def save(
        self, path: str | os.PathLike[str], *, frame_rate: float | None = None
    ) -> None:
        """Writes HTK's Standard Lattice Format, atomically.

        Args:
            path: A name that ends in .gz gets a compressed file.
            frame_rate: The model's frames a second, since the format has seconds.
                None is the decoder's, or with a warning 50 if it has none.
        """
        if frame_rate is None:
            frame_rate = self._frame_rate
        if frame_rate is None:
            frame_rate = 50.0
            warnings.warn(
                "the model's frames a second are not known, so the file's times assume "
                "50; pass frame_rate",
                stacklevel=2,
            )
        if not 0 < (rate := _checks.real("frame_rate", frame_rate)) < math.inf:
            raise ValueError(f"frame_rate is {rate}, but must be above 0")
        weights = self._contents.lm_weight, self._contents.word_bonus
        with _files.write_atomically(path) as write:
            lines = _slf.lines(self._graph, *weights, rate)
            write("".join(f"{line}\n" for line in lines).encode())

    def __getstate__(self) -> tuple[Any, ...]:
        own = self._decoded, self._pattern, self._frame_rate, tuple(self._order)
        return _PICKLE_VERSION, *own, *self._contents

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        if state[0] > _PICKLE_VERSION:
            raise FormatError("the stored lattice is from a later release")
        if state[0] == 1:
            _, decoded, arcs, labels, *weights = state
            arcs, spellings = [(*x, ()) for x in arcs], [x.encode() for x in labels]
            state = (2, decoded, None, None, (), arcs, labels, *weights, spellings, "")
        self._decoded, self._pattern, self._frame_rate = state[1:4]
        self._order = FrameOrder(*state[4])
        self._read_contents = lambda: state[5:]

    def __repr__(self) -> str:
        return (
            f"<Lattice of {len(self._graph.arcs)} arcs for {self._decoded.text!r:.60}>"
        )
