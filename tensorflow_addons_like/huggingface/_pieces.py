"""Cuts one channel into the pieces that a model is to hear, as its samples come."""

import math
from typing import Literal, NamedTuple

import numpy as np

from tensorflow_addons_like.huggingface import _detector
from tensorflow_addons_like.huggingface._sound import Samples

Listen = Literal["speech", "sound", "all"]

# A piece holds the steps over the first, and counts only if some reach the second.
_MAYBE, _SURELY = 0.35, 0.5
_LEAST_SURE_STEPS = 2
# The detector is late for a word's first sound, and early for a soft last one.
_PADDING_SECONDS = 0.25
# Until it has heard the voice, it may miss a whole word, such as a call's "hello". So
# the first piece goes back over what is this loud beside the loudest sound just before.
_FIRST_WORD_SECONDS, _FIRST_WORD_LOUDNESS = 1, 0.25
# It ends a piece. Shorter ones left wav2vec2 too little context on telephone calls.
_PAUSE_SECONDS = 0.75
_BRIEF_PAUSE_SECONDS = 0.35
# Speech that goes on is cut at a pause of at least this many steps.
_SHORTEST_PAUSE_STEPS = 5


class Pace(NamedTuple):
    """In seconds."""

    longest: float
    enough: float  # A piece this long has its context, and a brief pause ends it.
    overlap: float  # Of pieces that had to be cut where there is no pause.


# These models learn from utterances of up to about 20 s, and do worse on longer ones.
RECORDED = Pace(longest=20, enough=math.inf, overlap=3)
# A listener waits for each piece to end.
LIVE = Pace(longest=10, enough=3, overlap=2)


class Piece(NamedTuple):
    start: int  # In frames.
    samples: Samples
    next_start: int | None = None  # Where the next piece begins inside this one.


class Cutter:
    """Places are in samples. Pieces begin on whole frames, so times do not drift."""

    def __init__(self, rate: int, stride: int, listen: Listen, pace: Pace) -> None:
        self._rate, self._stride, self._listen, self._pace = rate, stride, listen, pace
        self._detector = None if listen == "all" else _detector.Detector(rate)
        self._step = _detector.STEP_SECONDS * rate
        self._steps = 0
        self._held: list[Samples] = []  # From _done on.
        self._done = 0
        self._start: int | None = 0 if listen == "all" else None  # Of the open piece.
        self._chances: list[float] = []  # Of its steps.
        self._is_sure = listen == "all"
        self._last_speech = 0.0
        self._pieces: list[Piece] = []
        self.samples = 0
        self.has_speech = listen == "all"

    @property
    def settled(self) -> int:
        """No later piece begins before this frame."""
        return self._done // self._stride

    def feed(self, samples: Samples) -> list[Piece]:
        self._held.append(samples)
        self.samples += len(samples)
        if self._detector:
            chances = self._detector.feed(samples)
        else:
            chances = [1.0] * (math.floor(self.samples / self._step) - self._steps)
        for chance in chances:
            self._hear(chance)
        pieces, self._pieces = self._pieces, []
        return pieces

    def finish(self) -> list[Piece]:
        self._close()
        self._pass_over(self.samples)
        return self._pieces

    def _on_frame(self, place: float) -> int:
        return max(int(place) // self._stride * self._stride, self._done)

    def _onset(self, now: float) -> float:
        """Where speech may have begun, if it is detected now."""
        if self.has_speech:
            return now
        first = max(int(now - _FIRST_WORD_SECONDS * self._rate), self._done)
        recent = self._joined()[first - self._done : int(now) - self._done]
        swings = np.abs(recent - recent.mean())
        loud = swings > _FIRST_WORD_LOUDNESS * swings.max()
        onset = first + int(loud.argmax())
        is_missed = loud.any() and onset < now - _PADDING_SECONDS * self._rate
        return onset if is_missed else now

    def _hear(self, chance: float) -> None:
        self._steps += 1
        now, padding = self._steps * self._step, _PADDING_SECONDS * self._rate
        longest = self._pace.longest * self._rate
        if chance >= _MAYBE:
            self._last_speech = now
            if self._start is None:
                self._start = self._on_frame(self._onset(now) - self._step - padding)
        if self._start is None:
            if self._listen == "speech" or now - self._done > longest:
                self._pass_over(self._on_frame(self._onset(now) - padding))
            return
        self._chances.append(chance)
        if not self._is_sure:
            self._is_sure = (
                sum(x >= _SURELY for x in self._chances) >= _LEAST_SURE_STEPS
            )
            self.has_speech |= self._is_sure
        is_long = self._last_speech - self._start > self._pace.enough * self._rate
        pause = _BRIEF_PAUSE_SECONDS if is_long else _PAUSE_SECONDS
        if now - self._last_speech >= pause * self._rate:
            self._close()
        elif now - self._start > longest + self._step:
            self._cut(self._start + longest)

    def _close(self) -> None:
        if self._start is not None and self._is_sure:
            end = self._last_speech + _PADDING_SECONDS * self._rate
            self._pass_over(self._start)
            self._give(self.samples if end >= self.samples else self._on_frame(end))
        self._start, self._chances, self._is_sure = None, [], False

    def _cut(self, limit: float) -> None:
        """Ends a piece that has grown too long, at the best pause of its later half."""
        assert self._start is not None
        self._pass_over(self._start)
        later = self._chances[len(self._chances) // 2 :]
        size = _SHORTEST_PAUSE_STEPS
        means = np.convolve(later, np.ones(size) / size, "valid")
        if means.min() < _MAYBE:
            steps_back = len(later) - int(means.argmin()) - size // 2
            self._give(self._on_frame((self._steps - steps_back) * self._step))
        else:
            again = self._on_frame(limit - self._pace.overlap * self._rate)
            self._give(self._on_frame(limit), again)
        self._start = self._done
        self._chances = self._chances[int(self._done / self._step) - self._steps :]

    def _joined(self) -> Samples:
        if len(self._held) > 1:
            self._held = [np.concatenate(self._held)]
        return self._held[0]

    def _take(self, end: int, done: int) -> Samples:
        held = self._joined()
        taken, self._held = held[: end - self._done], [held[done - self._done :]]
        self._done = done
        return taken

    def _give(self, end: int, again: int | None = None) -> None:
        start = self.settled
        if len(samples := self._take(end, again or end)):
            self._pieces.append(Piece(start, samples, again and again // self._stride))

    def _pass_over(self, end: int) -> None:
        if end > (start := self._done):
            samples = self._take(end, end)
            if self._listen == "sound" and np.ptp(samples) > 0:
                self._pieces.append(Piece(start // self._stride, samples))
