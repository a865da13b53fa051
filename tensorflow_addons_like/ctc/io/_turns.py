"""Puts what each channel of a recording says into turns, in the order of time."""

import bisect
import itertools
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tensorflow_addons_like.ctc._results import Hypothesis, Span

# Seconds between two words' frames. Fluent speech stays under the first, and a pause
# for breath or thought under the second. On calls, 0.3 and 1 order the turns as well.
_SHORT_PAUSE = 0.5
_LONG_PAUSE = 1.5


class Turn(NamedTuple):
    channel: int
    first: int  # Its first word's position among those of the channel.
    words: list[Span]
    text: str


def _pauses(words: list[Span], frames: float) -> list[int]:
    """The positions of the words that follow so many frames without one."""
    pairs = enumerate(itertools.pairwise(words), 1)
    return [i for i, (before, word) in pairs if word.start - before.end >= frames]


def _phrases(words: list[Span], frames: float) -> list[tuple[int, int]]:
    """The start and end of each run of words without such a pause."""
    edges = [0, *_pauses(words, frames), len(words)] if words else []
    return [(words[i].start, words[j - 1].end) for i, j in itertools.pairwise(edges)]


def _has_one_within(phrases: list[tuple[int, int]], start: int, end: int) -> bool:
    at = bisect.bisect_left(phrases, (start,))
    return at < len(phrases) and phrases[at][1] <= end


def _cut(channel: int, result: Hypothesis, firsts: list[int]) -> Iterator[Turn]:
    text, words, offsets, at = result.text, result.words, [], 0
    for word in words:
        offsets.append(max(text.find(word.text, at), at))
        at = offsets[-1] + len(word.text)
    offsets = [0, *offsets[1:], len(text)]
    for i, j in itertools.pairwise([0, *firsts, len(words)] if words else []):
        yield Turn(channel, i, words[i:j], text[offsets[i] : offsets[j]].strip())


def of(results: Mapping[int, Hypothesis], frame_rate: float | None) -> list[Turn]:
    """A turn ends at a long pause, or at a short one that holds another's whole phrase.

    So it goes on while another speaker talks over it.
    """
    if len(results) == 1:
        return [Turn(channel, 0, x.words, x.text) for channel, x in results.items()]
    if frame_rate is None:
        raise ValueError("several channels need a frame_rate, to find their turns")
    short, long = _SHORT_PAUSE * frame_rate, _LONG_PAUSE * frame_rate
    phrases = {channel: _phrases(x.words, short) for channel, x in results.items()}
    turns: list[Turn] = []
    for channel, result in results.items():
        others = [own for other, own in phrases.items() if other != channel]
        firsts = []
        for i in _pauses(result.words, short):
            start, end = result.words[i - 1].end, result.words[i].start
            is_answered = any(_has_one_within(own, start, end) for own in others)
            if is_answered or end - start >= long:
                firsts.append(i)
        turns += _cut(channel, result, firsts)
    return sorted(turns, key=lambda turn: (turn.words[0].start, turn.channel))


def text_of(results: Mapping[int, Hypothesis], frame_rate: float | None) -> str:
    if len(results) == 1:  # Its words are built only when they are read.
        return next(iter(results.values())).text
    return " ".join(turn.text for turn in of(results, frame_rate))
