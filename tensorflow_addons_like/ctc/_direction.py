"""Frames of right-to-left text in the order of reading, and the way back."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tensorflow_addons_like.ctc import _arrays, _native
from tensorflow_addons_like.ctc._results import Hypothesis, Span


class FrameOrder(NamedTuple):
    """Both are by a frame's place in the order of reading. Empty, they move none."""

    frames: Sequence[int] = ()
    has_label: Sequence[bool] = ()

    def span(self, span: Span) -> Span:
        """Gives true frames to a span of places. They may lie on both sides of it."""
        start, end = span.start, span.end
        if not self.frames:
            return span
        if start == end:
            frame = self.frames[min(start, len(self.frames) - 1)]
            return span._replace(start=frame, end=frame)
        frames = [self.frames[i] for i in range(start, end) if self.has_label[i]]
        frames += self.frames[start], self.frames[end - 1]
        return span._replace(start=min(frames), end=max(frames) + 1)

    def inverse(self) -> "FrameOrder":
        """Leads from true frames to places."""
        places = sorted(range(len(self.frames)), key=self.frames.__getitem__)
        return FrameOrder(places, [self.has_label[place] for place in places])

    def hypothesis(self, hypothesis: Hypothesis) -> Hypothesis:
        if not self.frames:
            return hypothesis
        state = hypothesis.__getstate__()
        for name in ("tokens", "words"):
            state[name] = [tuple(self.span(x)) for x in getattr(hypothesis, name)]
        groups = hypothesis.groups.items()
        state["groups"] = {name: tuple(self.span(x)) for name, x in groups}
        restored = Hypothesis.__new__(Hypothesis)
        restored.__setstate__(state)
        return restored


def _unpack(arranged: tuple[Any, ...]) -> tuple[_arrays.Input, FrameOrder]:
    values, classes, k, *order = arranged
    top = _arrays.TopK(
        np.frombuffer(values, np.float32).reshape(-1, k),
        np.frombuffer(classes, np.int32).reshape(-1, k),
    )
    return top, FrameOrder(*order)


class Ordered(NamedTuple):
    whole: _arrays.Input
    sound: _arrays.Input  # Without the digits and Latin that would be read backwards.
    order: FrameOrder
    text: str | None = None  # That of `decode`, if it had to be found.


def in_best_order(
    core: _native.Decoder, matrix: _arrays.Input, hotwords: _native.Hotwords | None
) -> Ordered:
    """That of `decode`'s result."""
    if core.direction is _native.Direction.ltr:
        return Ordered(matrix, matrix, FrameOrder())
    whole, sound, text = _native.in_best_order(core, matrix, hotwords)
    return Ordered(_unpack(whole)[0], *_unpack(sound), text)


def lattice(
    core: _native.Decoder, matrix: _arrays.Input, hotwords: _native.Hotwords | None
) -> tuple[_native.Result, _native.Lattice, FrameOrder]:
    whole, sound, order, text = in_best_order(core, matrix, hotwords)
    best, graph = _native.lattice(core, sound, hotwords)
    # In noise, a text may owe its lead to alignments that were left out.
    if text not in (None, best.text):
        best, graph = _native.lattice(core, whole, hotwords)
    return best, graph, order


def in_likely_orders(
    core: _native.Decoder, matrix: _arrays.Input
) -> list[tuple[_arrays.Input, FrameOrder]]:
    """The likeliest comes first."""
    if core.direction is _native.Direction.ltr:
        return [(matrix, FrameOrder())]
    return list(map(_unpack, _native.in_likely_orders(core, matrix)))
