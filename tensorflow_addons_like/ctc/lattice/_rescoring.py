"""Chooses among a lattice's texts with a second model, a stretch at a time."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from tensorflow_addons_like.ctc.lattice._word_graph import Path, WordGraph, text_of

Scorer = Callable[[str, list[str]], Iterable[Any]]

CANDIDATES = 20
# A stretch's length in arcs. Doubts multiply, so a longer one's few best texts would
# cover fewer of them, and in a shorter one a scorer sees too little of what follows.
_SHORTEST, _LONGEST = 8, 20
# The probabilities of all paths, but for rounding, and of nearly all.
_ALL, _MOST = 1 - 1e-9, 0.99


class Weights(NamedTuple):
    weight: float
    lm_weight: float


DEFAULTS = Weights(0.5, 0.1)


def weights_to_try(first_lm_weight: float) -> list[Weights]:
    """The nearest to the defaults come first. One pair leaves the lattice as it is."""
    scales = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 1.0, 1.25, 1.5, 2.0)
    lm_weights = (0.0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.45, first_lm_weight)
    grid = {Weights(x, y) for x in scales for y in lm_weights}
    return sorted(grid, key=lambda weights: (math.dist(weights, DEFAULTS), weights))


class Candidate(NamedTuple):
    path: Path
    rest: float  # Its score without either model.
    lm_score: float
    scorer_score: float

    def score(self, weights: Weights) -> float:
        scored = weights.weight * self.scorer_score if weights.weight else 0.0
        return self.rest + weights.lm_weight * self.lm_score + scored


def choose(candidates: list[Candidate], weights: Weights) -> Candidate:
    return max(candidates, key=lambda candidate: candidate.score(weights))


Table = list[list[Candidate]]  # For each stretch.


def best_text(table: Table, weights: Weights) -> str:
    return text_of([arc for stretch in table for arc in choose(stretch, weights).path])


def _cuts(graph: WordGraph) -> Iterator[int]:
    """Yields the node at the end of each stretch.

    That is where all paths meet, at the longest pause. If they do not meet in time,
    it is where most do.
    """
    best = graph.best_paths(1)[0]

    def merit(i: int) -> tuple[bool, float, int, int]:
        before, after = best[i - 1].words, best[i].words
        pause = after[0][1] - before[-1][2] if before and after else 0
        through = graph.through[best[i].source]
        return through > _ALL, min(through, _MOST), pause, i

    start = 0
    while len(best) - start > _LONGEST:
        last = min(start + _LONGEST, len(best) - _SHORTEST // 2)
        start = max(range(start + _SHORTEST, last + 1), key=merit)
        yield best[start].source
    yield graph.end


def check_scorer(scorer: object) -> None:
    if not callable(scorer):
        raise TypeError(
            "scorer must be a function of (context, texts), such as a "
            f"huggingface.CausalLM, not {type(scorer).__name__}"
        )


def _ask(scorer: Scorer, context: str, texts: list[str]) -> list[float]:
    try:
        answer = scorer(context, list(texts))
    except Exception as error:
        error.add_note(f"The scorer raised this, for texts such as {texts[0]!r}.")
        raise
    try:
        if isinstance(answer, str | bytes | dict):
            raise TypeError
        scores = [float(score) for score in answer]
    except (TypeError, ValueError):
        raise TypeError(
            f"the scorer must return one number for each text, not {answer!r:.80}"
        ) from None
    if len(scores) != len(texts):
        raise ValueError(
            f"the scorer returned {len(scores)} scores for {len(texts)} texts"
        )
    for text, score in zip(texts, scores, strict=True):
        if not score < math.inf:
            name = "NaN" if math.isnan(score) else "infinity"
            raise ValueError(f"the scorer returned {name} for {text!r}")
    return scores


def score_stretches(
    graph: WordGraph,
    first_lm_weight: float,
    scorer: Scorer,
    weights: Weights,
    count: int,
    show_progress: Callable[[float], object],
) -> Table:
    """Each stretch's `count` best texts, scored after those that `weights` choose."""
    stretches = []
    context, first = "", 0
    for last in _cuts(graph):
        paths = graph.best_paths(count, first, last)
        scores = _ask(scorer, context, [text_of(path) for path in paths])
        candidates = []
        for path, score in zip(paths, scores, strict=True):
            lm_score = math.fsum(arc.lm_score for arc in path)
            rest = math.fsum(arc.score for arc in path) - first_lm_weight * lm_score
            candidates.append(Candidate(path, rest, lm_score, score))
        stretches.append(candidates)
        context, first = text_of(choose(candidates, weights).path, context), last
        show_progress(last / graph.end)
    return stretches
