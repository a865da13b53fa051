"""Gives a script's own cues the times of its alignment. Times are milliseconds."""

import bisect
import itertools

from tensorflow_addons_like.ctc import _results
from tensorflow_addons_like.ctc._results import Hypothesis
from tensorflow_addons_like.ctc._script import Cue, Script
from tensorflow_addons_like.ctc.io import _captions, _markup

# With less room than this for each, unspoken cues borrow from their neighbours.
_READABLE = 700
# The most that their neighbours give up. A late start is noticed sooner.
_BORROWED_END, _BORROWED_START = 400, 100
# More unspoken lines in a row are another part of the text than the one recorded.
_MOST_UNSPOKEN_LINES = 10

_Times = tuple[int, int]


def _clamp(value: int, low: int, high: int) -> int:
    return max(min(value, high), low)


def _is_within(cue: Cue, other: Cue) -> bool:
    """Whether it was shown together with the other for most of its time."""
    shared = min(cue.end, other.end) - max(cue.start, other.start)
    return 2 * shared > cue.end - cue.start > 0


class _Schedule:
    """The new times of the cues, by their indices. `old` has their old ones."""

    def __init__(self, old: tuple[Cue, ...], speech: dict[int, _Times], end: int):
        self._old, self._speech, self._end = old, speech, end
        self.times: dict[int, _Times] = {}
        # A file that was typed to be timed has one made-up time for all its cues.
        pairs = list(itertools.pairwise(old))
        in_turn = sum(a.start < b.start and a.start < a.end for a, b in pairs)
        self._was_timed = 2 * in_turn >= len(pairs)
        done = 0
        for i, (start, stop) in speech.items():
            start = max(start, done)
            done = max(stop, start + 1)
            self.times[i] = start, done
        self._beside: dict[int, int] = {}

    def place(self, run: range) -> None:
        """Finds room for unspoken cues that follow each other."""
        before, after = run.start - 1, run.stop
        # Such as a sign's translation, which stays with the speech that it was over.
        while run and self._was_beside(run[0], before):
            self._beside[run[0]], run = before, run[1:]
        while run and self._was_beside(run[-1], after):
            self._beside[run[-1]], run = after, run[:-1]
        if not run:
            return
        durations = [self._duration(self._old[i]) for i in run]
        low, high = self._make_room(before, after, durations)
        total = sum(durations)
        if total > high - low:
            durations = [max(x * (high - low) // total, 1) for x in durations]
        remaining, at = sum(durations), low
        for i, duration in zip(run, durations, strict=True):
            wanted = self._expected_start(i, before, after, low, high)
            start = _clamp(wanted, at, high - remaining)
            self.times[i] = start, start + duration
            # With under a millisecond for each, they can only show together.
            at = min(start + duration, max(high - 1, low))
            remaining -= duration

    def _was_beside(self, i: int, other: int) -> bool:
        is_known = self._was_timed and other in self._speech
        return is_known and _is_within(self._old[i], self._old[other])

    def _duration(self, cue: Cue) -> int:
        is_known = self._was_timed and cue.start < cue.end
        return (
            max(cue.end - cue.start, _READABLE)
            if is_known
            else _captions.USUAL_DURATION
        )

    def _expected_start(
        self, i: int, before: int, after: int, low: int, high: int
    ) -> int:
        """It moves as far as the neighbour that it was closer to."""
        cue, neighbours = (
            self._old[i],
            [x for x in (before, after) if x in self._speech],
        )
        if not (self._was_timed and cue.start < cue.end):
            return high if neighbours == [after] else low
        if not neighbours:
            return cue.start
        near = min(neighbours, key=lambda x: abs(self._old[x].start - cue.start))
        return cue.start + self._speech[near][0] - self._old[near].start

    def _make_room(self, before: int, after: int, durations: list[int]) -> _Times:
        needed = _READABLE * len(durations)
        low, high = 0, self.times[after][0] if after in self._speech else self._end
        if before in self._speech:
            start, low = self.times[before]
            most = min(_BORROWED_END, (low - start) // 3)
            low -= _clamp(needed - (high - low), 0, most)
            self.times[before] = start, low
        if after in self._speech:
            end = self.times[after][1]
            most = _BORROWED_START if before in self._speech else _BORROWED_END
            high += _clamp(needed - (high - low), 0, min(most, (end - high) // 3))
            self.times[after] = high, end
        elif len(durations) > 1 and 2 * (high - low) < needed:
            high = low + sum(durations)  # They belong to what was not recorded.
        return low, high

    def finish(self) -> None:
        """Lets the spoken cues linger, and puts the others beside them."""
        for i, following in itertools.zip_longest(x := sorted(self.times), x[1:]):
            if i in self._speech:
                start, end = self.times[i]
                limit = self._end if following is None else self.times[following][0]
                self.times[i] = start, _clamp(limit, end, end + _captions.LINGER)
        for i, other in self._beside.items():
            start, end = self.times[other]
            longer = max(self._old[i].end - self._old[other].end, 0)
            self.times[i] = start, _clamp(self._end, end, end + longer)


def _with_clocks(
    cue: Cue, script: Script, begin: int, offsets: list[int], times: list[_Times]
) -> str:
    """WebVTT's text may tell when its parts are spoken. `begin` is the cue's offset."""
    text, at, last = "", begin, cue.start
    for piece, plain, is_tag in _markup.pieces(cue.text, script.markup):
        if is_tag and _markup.is_clock(piece[1:-1]):
            i = bisect.bisect_left(offsets, at)
            time = times[i][0] if i < len(times) else cue.end
            if i and script[at - 1 : at + 1].isalnum():  # As karaoke has its syllables.
                (start, end), rest = times[i - 1], script[offsets[i - 1] : at + 50]
                if i == len(offsets) or offsets[i] > at:
                    share = (at - offsets[i - 1]) / len(rest.split()[0])
                    time = start + round((end - start) * share)
            last = min(max(time, last + 1), max(cue.end - 1, cue.start))
            piece = f"<{_markup.clock(last, '.')}>"
        text += piece
        at += len(plain)
    return text


def cues(result: Hypothesis, script: Script, frame_rate: float) -> list[Cue]:
    """They begin in order."""
    times = _captions.milliseconds(result, frame_rate)
    offsets = [place.offset for place in _results.places_of(result)]
    speech: dict[int, _Times] = {}
    for word, offset, (start, end) in zip(result.words, offsets, times, strict=True):
        if word.start < word.end:
            i = bisect.bisect_right(script.cue_starts, offset) - 1
            speech[i] = speech[i][0] if i in speech else start, end

    edges = itertools.pairwise([-1, *speech, len(script.cues)])
    runs = [range(a + 1, b) for a, b in edges if a + 1 < b]
    most = len(script.cues) if script.markup else _MOST_UNSPOKEN_LINES

    end = _captions.recording_end(result, frame_rate)
    schedule = _Schedule(script.cues, speech, end)
    for run in runs:
        if len(run) <= most:
            schedule.place(run)
    schedule.finish()
    retimed = []
    for i, (start, end) in sorted(schedule.times.items()):
        cue = script.cues[i]._replace(start=start, end=end)
        if script.markup == "vtt" and "<" in cue.text:
            text = _with_clocks(cue, script, script.cue_starts[i], offsets, times)
            cue = cue._replace(text=text)
        retimed.append(cue)
    return retimed
