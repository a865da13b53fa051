"""pyctcdecode's ways to prune, and its tuples."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from tensorflow_addons_like import ctc
from tensorflow_addons_like.compat.pyctcdecode.constants import DEFAULT_MIN_TOKEN_LOGP


def above_floor(decoder: ctc.Decoder, logits: Any, token_min_logp: float) -> Any:
    """Leaves each frame its best class, and those that reach `token_min_logp`.

    The search's own margin admits a few more, and always tries the blank and a repeat.
    Up to the default those are too unlikely to matter, and are not worth this pass.
    """
    if token_min_logp <= DEFAULT_MIN_TOKEN_LOGP:
        return logits
    values, classes = map(np.asarray, decoder.top_k(logits))
    is_best = values == values.max(-1, keepdims=True)
    first_best = np.where(is_best, classes, np.inf).min(-1, keepdims=True)
    is_dropped = (values < token_min_logp) & (classes != first_best)
    return ctc.TopK(np.where(is_dropped, -np.inf, values), classes)


def _with_own_history(
    ranked: Iterable[ctc.Hypothesis], order: int, separator: int | None
) -> Iterator[ctc.Hypothesis]:
    """Drops a text that met a better one: after other words, both had the same last
    few at one frame, which is all that the model remembers."""
    size = max(1, order - 1)
    pasts: dict[tuple[Any, ...], tuple[str, ...]] = {}
    for one in ranked:
        words = one.words
        texts = tuple(word.text for word in words)
        # The last word is not history until something follows it.
        ended = len(words) - (one.labels[-1:] != [separator])
        own = {
            (texts[max(0, end - size) : end], words[end - 1].end): texts[:end]
            for end in range(1, ended + 1)
        }
        if all(pasts.get(key, past) == past for key, past in own.items()):
            pasts |= own
            yield one


def as_tuples(
    best: ctc.Hypothesis,
    found: list[ctc.Hypothesis],
    count: int,
    history: tuple[int, int | None] | None,
    *state: object,
) -> list[Any]:
    """`best`, and behind it up to `count` - 1 of the other texts that were `found`.

    `history` is the model's order and the separator's class, to prune by them.
    """
    # The n-best search prunes otherwise, and the list must stay in order.
    rest = [x for x in found if x.text != best.text and x.score <= best.score]
    ranked: Iterable[ctc.Hypothesis] = [best, *rest[: count - 1]]
    if history is not None:
        ranked = _with_own_history(ranked, *history)
    return [
        (
            one.text,
            *state,
            [(word.text, (word.start, word.end)) for word in one.words],
            one.acoustic_score,
            one.score,
        )
        for one in ranked
    ]
