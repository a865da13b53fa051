"""Puts the frames of one channel's pieces at their times, with blanks between."""

import numpy as np

from tensorflow_addons_like.huggingface._network import Emissions, Network
from tensorflow_addons_like.huggingface._pieces import Piece

# Not minus infinity, so that a pattern or a script can still be forced through.
_UNHEARD = -30.0


def seam(earlier: Emissions, later: Emissions) -> int:
    """Where two pieces' frames for the same sound agree best, away from the edges.

    One piece may put a label a frame later than the other. A cut just there would
    drop or double it.
    """
    difference = np.abs(np.exp(earlier) - np.exp(later)).sum(axis=1)
    nearby = np.convolve(difference, np.ones(5), "same")
    edge = len(earlier) // 4
    return edge + int(nearby[edge : len(earlier) - edge].argmin())


class Timeline:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._ready: list[tuple[int, Emissions]] = []  # With their first frames.
        self._taken = self._end = 0
        self._overlap: Emissions | None = None  # The next piece has these frames too.
        self._is_in_word = False

    def _certain(self, count: int, label: int) -> Emissions:
        frames = np.full((count, self._network.classes), _UNHEARD, np.float32)
        frames[:, label] = 0
        return frames

    def add(self, piece: Piece, frames: Emissions) -> None:
        """Pieces come in the order of time."""
        blank, separator = self._network.blank, self._network.separator
        if self._overlap is not None:
            if size := min(len(self._overlap), len(frames)):
                cut = seam(self._overlap[:size], frames[:size])
                frames[:cut] = self._overlap[:cut]
        elif self._is_in_word and separator is not None:
            # Many models end no sound with a separator, and two words would be one.
            if piece.start > self._end:
                self._ready.append((piece.start - 1, self._certain(1, separator)))
            elif len(frames) and frames[0].argmax() == blank:
                frames[:1] = self._certain(1, separator)
        self._overlap = None
        if piece.next_start is not None:
            frames, self._overlap = np.split(frames, [piece.next_start - piece.start])
        best = frames.argmax(axis=1)
        if len(labels := best[best != blank]):
            self._is_in_word = labels[-1] != separator
        # A model may give a frame more than its sound fills.
        late = max(self._end - piece.start, 0)
        self._ready.append((piece.start + late, frames[late:].copy()))
        self._end = max(self._end, piece.start + len(frames))

    def take(self, until: int) -> Emissions:
        """The frames since the last call, up to that one or to the last piece's end."""
        self._end = max(self._end, until)
        taken = self._certain(self._end - self._taken, self._network.blank)
        while self._ready:
            start, frames = self._ready.pop()
            taken[start - self._taken :][: len(frames)] = frames
        self._taken = self._end
        return taken
