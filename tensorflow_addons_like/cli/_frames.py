"""An item's frames, whether they hold all the classes or only the best."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tensorflow_addons_like import ctc

Emissions = NDArray[Any] | ctc.TopK


def count(emissions: Emissions) -> int:
    return len(emissions.classes if isinstance(emissions, ctc.TopK) else emissions)


def class_count(emissions: Emissions | list[Emissions]) -> int | None:
    """Also of several channels. A TopK does not tell."""
    if isinstance(emissions, list):
        emissions = emissions[0]
    return None if isinstance(emissions, ctc.TopK) else emissions.shape[1]


def best_classes(emissions: Emissions, frames: int | None = None) -> NDArray[Any]:
    """Of the first frames. Ties go to the lower index."""
    if not isinstance(emissions, ctc.TopK):
        return np.asarray(emissions[:frames].argmax(axis=1))
    values, classes = (array[:frames] for array in emissions)
    best = np.lexsort((classes, -values))[:, :1]
    return np.take_along_axis(classes, best, axis=1).ravel().astype(np.intp)


def probabilities(
    emissions: Emissions, frames: slice, classes: int, input_type: str
) -> NDArray[np.float64]:
    if isinstance(emissions, ctc.TopK):
        logs, listed = (array[frames] for array in emissions)
        spread = np.zeros((len(logs), classes))
        np.put_along_axis(spread, listed, np.exp(logs), axis=1)
        return spread
    values = emissions[frames].astype(np.float64)
    sums_to_one = values.min() >= 0 and np.allclose(values.sum(axis=1), 1, atol=0.01)
    if input_type == "logits" or (input_type == "auto" and not sums_to_one):
        values = np.exp(values - values.max(axis=1, keepdims=True))
    normalized: NDArray[np.float64] = values / values.sum(axis=1, keepdims=True)
    return normalized
