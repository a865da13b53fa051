"""Writes Praat's TextGrid, in its long form."""

import math
from collections.abc import Iterator, Mapping

from tensorflow_addons_like.ctc import _results
from tensorflow_addons_like.ctc._results import Hypothesis
from tensorflow_addons_like.ctc.io import _notes
from tensorflow_addons_like.ctc.io._markup import one_line

_Interval = tuple[float, float, str]
_DIGITS = 6


def _intervals(
    result: Hypothesis, frame_rate: float, end: float
) -> Iterator[_Interval]:
    """A tier has no holes, and no room for a word that takes no time."""
    at = 0.0
    for times, word in sorted(zip(result.times(frame_rate), result.words, strict=True)):
        start, stop = (max(round(x, _DIGITS), at) for x in times)
        if start < stop:
            if at < start:
                yield at, start, ""
            yield start, stop, one_line(word.text)
            at = stop
    if at < end:
        yield at, end, ""


def _end_of(result: Hypothesis, frame_rate: float) -> float:
    end = _results.timeline_of(result, frame_rate).end
    if end == math.inf:
        end = max((stop for _, stop in result.times(frame_rate)), default=0)
    return round(max(end, 1 / frame_rate), _DIGITS)


def _range(start: float, end: float, indent: int) -> Iterator[str]:
    for name, seconds in (("xmin", start), ("xmax", end)):
        number = f"{seconds:.{_DIGITS}f}".rstrip("0").removesuffix(".")
        yield f"{' ' * indent}{name} = {number}"


def write(said: Mapping[int, Hypothesis], frame_rate: float) -> str:
    """A tier for each channel."""
    end = max(_end_of(result, frame_rate) for result in said.values())
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += [*_range(0, end, 0), "tiers? <exists>", f"size = {len(said)}", "item []:"]
    for tier, (channel, result) in enumerate(said.items(), 1):
        name = "words" if tuple(said) == _notes.MONO else f"channel {channel} - words"
        intervals = list(_intervals(result, frame_rate, end))
        lines += [f"    item [{tier}]:", '        class = "IntervalTier"']
        lines += [f'        name = "{name}"', *_range(0, end, 8)]
        lines.append(f"        intervals: size = {len(intervals)}")
        for number, (start, stop, text) in enumerate(intervals, 1):
            quoted = text.replace('"', '""')
            lines += [f"        intervals [{number}]:", *_range(start, stop, 12)]
            lines.append(f'            text = "{quoted}"')
    return "".join(f"{line}\n" for line in lines)
