"""From the frames at which labels spike to the seconds in which they sound.

A model marks a label with a frame or two, soon after its sound begins. So a sound
lasts until shortly before the next spike, unless a pause lies between them:

    spikes    . t . o . . | . g . . o . . . . . . . . . . n . o . .
    sounds   [    to     ][      go      ]      pause    [   no    ]

The constants were fitted on half the speakers of `benchmarks/word_times.py`, for a
model of letters and one of word pieces at once.
"""

import bisect
import functools
import itertools
import math
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from tensorflow_addons_like.ctc import _text

# Seconds for which a model must hear a sound before it can name it.
_DELAY = 0.02
# Seconds that a letter takes. Before a pause, the voice fades for one letter more.
_LETTER = 0.05
# A briefer silence is the closure of a consonant, and part of the words.
_PAUSE = 0.15
# The part of a label's sound that lies before its spike.
_ONSET = 1 / 8
# A separator's frames straddle the edge between two words, so they count for most.
_SEPARATOR_WEIGHT = 2 / 3
# A longer label is likely a name, such as "<unknown>".
_MOST_LETTERS = 6

# Text, start, end and so on, as in a Span.
_Timed = tuple[str, int, int, float, bool]
Times = tuple[float, float]


class _Sound(NamedTuple):
    start: int
    end: int
    letters: float


def _letters(text: str) -> int:
    """An ideograph or a syllable's sign stands for about three."""
    widths = (unicodedata.east_asian_width(c) for c in text if c.isalnum())
    return sum(3 if width == "W" else 1 for width in widths)


@functools.lru_cache(maxsize=1 << 14)
def _letters_of_label(spelling: bytes) -> int:
    """0 for punctuation and separators, which old pickles spell as they are named."""
    text = spelling.decode(errors="ignore")
    if text.encode() == spelling and not _text.is_spoken(text.strip("|▁")):
        return 0
    return min(max(_letters(text), 1), _MOST_LETTERS)


def _sounds(
    words: Sequence[_Timed], tokens: Sequence[_Timed], spellings: Sequence[bytes]
) -> list[_Sound]:
    """The labels that are spoken, and the words that have frames but no such label."""
    sounds = sorted(
        _Sound(token[1], token[2], letters)
        for token, letters in zip(
            tokens, map(_letters_of_label, spellings), strict=True
        )
        if letters
    )
    starts, ends = [x.start for x in sounds], [x.end for x in sounds]
    done = 0
    for text, start, end, *_ in sorted(words, key=lambda word: word[1]):
        is_bare = bisect.bisect_right(ends, start) >= bisect.bisect_left(starts, end)
        if is_bare and done <= start < end:
            letters = min(max(_letters(text) / (end - start), 1), _MOST_LETTERS)
            sounds.append(_Sound(start, done := end, letters))
    return sorted(sounds)


class Timeline:
    """The times of one result, at one frame rate.

    Attributes:
        end: That of the recording, or infinity if it is not known.
    """

    def __init__(
        self,
        frame_rate: float,
        frames: int | None,
        words: Sequence[_Timed],
        tokens: Sequence[_Timed] = (),
        spellings: Sequence[bytes] = (),
    ) -> None:
        self._rate = frame_rate
        self.end = math.inf if frames is None else frames / frame_rate
        self._separators = sorted(
            (token[1] + token[2]) / 2
            for token, spelling in zip(tokens, spellings, strict=True)
            if spelling.isspace() or spelling == b"|"
        )
        sounds = _sounds(words, tokens, spellings)
        self._starts, self._ends = [x.start for x in sounds], [x.end for x in sounds]
        self._times: list[Times] = []
        start = max(self._rise(sounds[0]), 0.0) if sounds else 0.0
        for sound, following in itertools.zip_longest(sounds, sounds[1:]):
            end, next_start = self._edges(sound, following)
            # The first frames have no room for the delay.
            end = min(max(end, start + 0.25 / frame_rate), self.end)
            self._times.append((start, end))
            start = max(next_start, end)

    def _rise(self, sound: _Sound) -> float:
        return sound.start / self._rate - _DELAY

    def _fall(self, sound: _Sound) -> float:
        lasts = max(_LETTER * (sound.letters + 1), 1 / self._rate)
        return (sound.end - 1) / self._rate + lasts

    def _edges(self, one: _Sound, other: _Sound | None) -> Times:
        """Where one sound ends, and where the next begins."""
        fall, rise = self._fall(one), self._rise(other) if other else math.inf
        if other is None or rise - fall > _PAUSE:
            return fall, rise
        share = one.letters / (one.letters + _ONSET * other.letters)
        # Between the middles of the two spikes, which each come about a frame late.
        frame = one.end - 0.5 + share * (other.start - one.end + 1) - 1
        at = bisect.bisect_left(self._separators, one.end)
        if at < len(self._separators) and self._separators[at] < other.start:
            frame += _SEPARATOR_WEIGHT * (self._separators[at] - frame)
        edge = frame / self._rate - _DELAY
        return edge, edge

    def of(self, span: _Timed) -> Times:
        """The times of the sounds within any span's frames."""
        start, end = span[1:3]
        first = bisect.bisect_right(self._ends, start)
        after = bisect.bisect_left(self._starts, end)
        if first < after:
            times = self._times[first][0], self._times[after - 1][1]
            return times if start < end else (times[0], times[0])
        # It has only the silence between its neighbours.
        low = self._times[first - 1][1] if first else 0.0
        high = self._times[first][0] if first < len(self._times) else self.end
        sound = _Sound(start, end, 1)
        rise, fall = self._rise(sound), self._fall(sound)
        if start == end:
            rise = fall = start / self._rate
        return min(max(rise, low), high), min(max(fall, low), high)

    def of_parts(
        self, spans: Sequence[_Timed], whole: Times | None = None
    ) -> list[Times]:
        """As `of`, for spans that must not overlap, and must stay within `whole`.

        Those that share a label divide its time by their lengths.
        """
        times = list(map(self.of, spans))
        runs: list[list[int]] = []
        for i, (start, end) in enumerate(times):
            if start < end:
                last = times[runs[-1][-1]] if runs else None
                if last is None or last[1] <= start or end <= last[0]:
                    runs.append([])
                runs[-1].append(i)
        for run in (run for run in runs if len(run) > 1):
            low, high = min(times[i][0] for i in run), max(times[i][1] for i in run)
            run = [*range(run[0], run[-1] + 1)]
            sizes = [len(spans[i][0]) * (times[i][0] < times[i][1]) for i in run]
            step = (high - low) / max(sum(sizes), 1)
            edges = [low + step * x for x in itertools.accumulate(sizes, initial=0)]
            times[run[0] : run[-1] + 1] = itertools.pairwise([*edges[:-1], high])
        if whole is None:
            return times
        low, high = whole
        return [(min(max(a, low), high), min(max(b, low), high)) for a, b in times]
