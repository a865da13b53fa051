"""Searches a decoder's weights: a coarse grid, then smaller steps from its best."""

import itertools
from collections.abc import Callable, Mapping
from typing import Any

# Numbers; but hotword_weight may be "auto".
Weights = dict[str, Any]
# Errors of the kind that counts, then those that break ties.
Cost = tuple[int, int]

_LM_WEIGHTS = (0.0, 0.15, 0.3, 0.45, 0.6, 0.8, 1.1, 1.5)
# Unspaced text wants the large ones.
_WORD_BONUSES = (-2.0, -1.0, 0.0, 1.0, 2.0, 3.0, 4.5, 6.0, 8.0)
_GRID = list(itertools.product(_LM_WEIGHTS, _WORD_BONUSES))
_FIRST_STEPS = {
    "lm_weight": 0.1,
    "word_bonus": 0.6,
    "unknown_penalty": 4.0,
    "hotword_weight": 2.0,
}
# A mixture has one of these for each model: the log of a factor for its share.
_SHARE = "log_share_"
_LOG_SHARES = (1.0, 2.5, 4.0)
_STEP_SCALES = (1, 0.5, 0.25)
_FLAT_HOTWORD_WEIGHT = 5.0
_MAX_STEPS = 128


def share_names(models: int) -> list[str]:
    return [f"{_SHARE}{i}" for i in range(models) if models > 1]


def _first_step(name: str) -> float:
    return 1.0 if name.startswith(_SHARE) else _FIRST_STEPS[name]


class WeightSearch:
    """Of equally good weights it keeps the nearest to those that it began with."""

    def __init__(self, start: Weights, measure: Callable[[Weights], Cost]) -> None:
        self._start = start
        self._measure = measure
        self._costs: dict[tuple[Any, ...], Cost] = {}

    def cost(self, weights: Mapping[str, Any]) -> Cost:
        """Weights that are not given keep their first values."""
        whole = {**self._start, **weights}
        key = tuple(whole.values())
        if key not in self._costs:
            self._costs[key] = self._measure(whole)
        return self._costs[key]

    def grid(self) -> dict[tuple[float, float], Cost]:
        return {(x, y): self.cost({"lm_weight": x, "word_bonus": y}) for x, y in _GRID}

    def _rank(self, weights: Weights) -> tuple[Cost, float]:
        pairs = ((x, self._start[k], _first_step(k)) for k, x in weights.items())
        moves = (x != y if "auto" in (x, y) else abs(x - y) / z for x, y, z in pairs)
        return self.cost(weights), sum(moves)

    def _neighbours(self, weights: Weights, scale: float) -> list[Weights]:
        # A heavier model needs a larger bonus, so those two also move together.
        numbers = [(name,) for name in weights if weights[name] != "auto"]
        directions = [*numbers, ("lm_weight", "word_bonus")]
        moved = [
            weights | {k: round(weights[k] + size * _first_step(k), 4) for k in names}
            for names in directions
            for size in (scale, -scale)
        ]
        return [other for other in moved if other["lm_weight"] >= 0]

    def run(self, show_progress: Callable[[float], object]) -> Weights:
        best = self._start
        for i, (weight, bonus) in enumerate(_GRID, 1):
            point = self._start | {"lm_weight": weight, "word_bonus": bonus}
            best = min(best, point, key=self._rank)
            show_progress(0.6 * i / len(_GRID))
        # Shares only matter at a good weight, which need not be the best so far.
        shares = [name for name in best if name.startswith(_SHARE)]
        points = [best, best | {"lm_weight": max(best["lm_weight"], 1.1)}]
        for name, x, point in itertools.product(shares, _LOG_SHARES, points):
            best = min(best, point | {name: x}, key=self._rank)
        origins = [best]
        if "hotword_weight" in best:
            is_auto = best["hotword_weight"] == "auto"
            other = _FLAT_HOTWORD_WEIGHT if is_auto else "auto"
            origins.append(best | {"hotword_weight": other})
        for i, origin in enumerate(origins, 1):
            best = min(best, self._descend(origin), key=self._rank)
            show_progress(0.6 + 0.4 * i / len(origins))
        return best

    def _descend(self, best: Weights) -> Weights:
        limit = len(self._costs) + _MAX_STEPS
        for scale in _STEP_SCALES:
            previous = None
            while best != previous and len(self._costs) < limit:
                previous = best
                best = min(best, *self._neighbours(best, scale), key=self._rank)
        return best
