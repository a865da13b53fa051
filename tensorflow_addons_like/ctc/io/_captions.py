"""Groups words into cues of our own making."""

import bisect
import itertools
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tensorflow_addons_like.ctc import _results, _text
from tensorflow_addons_like.ctc._results import Hypothesis
from tensorflow_addons_like.ctc._script import Cue
from tensorflow_addons_like.ctc.io import _turns
from tensorflow_addons_like.ctc.io._markup import one_line

_LINE_COLUMNS = 42
# A shorter sentence would only flash, so it shares a cue with the next.
_SHORT_SENTENCE = 15
# Times are milliseconds here.
_LONGEST_CUE = 7000
_PAUSE = 600
# Of a cue in which nothing is spoken.
USUAL_DURATION = 2000
# A cue outlasts its speech a little, for its last word to be read.
LINGER = 200
# The library ends no sentence within quotes or brackets, or at an ellipsis.
_FOR_SENTENCES = str.maketrans(
    dict.fromkeys("\"“”„«»‘’'()[]「」『』（）", " ") | {"…": "."}
)


class _Word(NamedTuple):
    text: str  # With the space before it, if there is one.
    start: int
    end: int
    is_timed: bool = True
    opens_name: bool = False
    opens_line: bool = False
    is_aside: bool = False
    opens_sentence: bool = False


# Words that no cue parts: a spoken one, and those beside it that take no time.
_Unit = list[_Word]


def _columns(text: str) -> int:
    if text.isascii():
        return len(text)
    shown = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in shown)


def _joined(words: list[_Word]) -> str:
    return "".join(word.text for word in words).strip()


def milliseconds(result: Hypothesis, frame_rate: float) -> list[tuple[int, int]]:
    return [(round(1000 * a), round(1000 * b)) for a, b in result.times(frame_rate)]


def recording_end(result: Hypothesis, frame_rate: float) -> int:
    """In milliseconds, and far away if it is not known."""
    return round(1000 * min(_results.timeline_of(result, frame_rate).end, 1e15))


def left_out(result: Hypothesis) -> set[int]:
    """The words of each unspoken passage that would fill more than a line."""
    words, places = result.words, _results.places_of(result)
    found: set[int] = set()
    for is_timed, group in itertools.groupby(
        range(len(words)), lambda i: words[i].start < words[i].end
    ):
        run = [] if is_timed else list(group)
        unspoken = [
            i for i in run if not places[i].is_aside and _text.is_spoken(words[i].text)
        ]
        if sum(_columns(words[i].text) + 1 for i in unspoken) > _LINE_COLUMNS:
            # What is beside it on the lines of spoken words stays with those.
            begins = [i for i in run if places[i].opens_line]
            first = min([unspoken[0], *begins[:1]])
            later = (i for i in begins[::-1] if i > unspoken[-1])
            end = next(later, unspoken[-1] + 1)
            found.update(
                range(first, run[-1] + 1 if run[-1] + 1 == len(words) else end)
            )
    return found


def _words(result: Hypothesis, frame_rate: float) -> list[_Word]:
    words, at = [], 0
    text, places = result.text, _results.places_of(result)
    times = milliseconds(result, frame_rate)
    for word, place, own in zip(result.words, places, times, strict=True):
        space = " " if text[at : at + 1].isspace() else ""
        at = max(text.find(word.text, at), at) + len(word.text)
        kinds = (
            word.start < word.end,
            place.opens_name,
            place.opens_line,
            place.is_aside,
        )
        words.append(_Word(space + word.text, *own, *kinds))
    return words


def _with_marks(words: list[_Word]) -> list[_Word]:
    """Joins the words that have parts of one letter with its marks."""
    text = "".join(word.text for word in words)
    if text.isascii():
        return words
    import regex

    # Thai and Lao write some vowels before their consonant.
    letters = regex.finditer(r"\p{Logical_Order_Exception}?\X", text)
    edges = {letter.start() for letter in letters}
    groups: list[list[_Word]] = []
    at = 0
    for word in words:
        if not groups or at + word.text.startswith(" ") in edges:
            groups.append([])
        groups[-1].append(word)
        at += len(word.text)
    joined = []
    for group in groups:
        timed = [word for word in group if word.is_timed] or group
        start, end, is_timed = timed[0].start, timed[-1].end, timed[0].is_timed
        text = "".join(word.text for word in group)
        joined.append(_Word(text, start, end, is_timed, *group[0][4:]))
    return joined


def _with_sentences(words: list[_Word], language: str | None) -> list[_Word]:
    import sentencex

    text = "".join(word.text for word in words).translate(_FOR_SENTENCES)
    text = re.sub("[\ud800-\udfff]", "\ufffd", text)
    code = re.split("[-_]", language or "")[0].lower()
    offsets = list(itertools.accumulate((len(x.text) for x in words), initial=0))
    words = list(words)
    for sentence in sentencex.get_sentence_boundaries(code, text)[1:]:
        at = sentence["start_index"]
        i = bisect.bisect_right(offsets, at) - 1
        i += any(map(str.isalnum, text[offsets[i] : at]))  # It ended within this word.
        if i < len(words):
            words[i] = words[i]._replace(opens_sentence=True)
    return words


def _is_punctuation(word: _Word) -> bool:
    return not _text.is_spoken(word.text.strip())


def _opens(word: _Word, after_sentence: bool) -> bool:
    """Whether an aside, a mark or an unspoken word belongs with what follows."""
    if word.is_aside:
        return word.opens_name or word.opens_line
    if not _is_punctuation(word):
        return after_sentence
    mark = word.text.strip()[:1] or " "
    kind = unicodedata.category(mark)
    is_opening = kind in ("Ps", "Pi") or mark in "¿¡"
    return word.opens_line or is_opening or (after_sentence and kind == "Pd")


def _set_apart(notes: list[_Word], since: int, until: int) -> _Unit | None:
    """Gives them the end of a pause, if that is long enough for a cue."""
    start = max(since + _PAUSE, until - USUAL_DURATION)
    if until - start < _PAUSE:
        return None
    return [word._replace(start=start, end=until) for word in notes]


def _units(words: list[_Word], since: int) -> list[_Unit]:
    """A word without time goes with the one before it, unless it opens something.

    `since` is when the last speech before the words ended.
    """
    units: list[_Unit] = []
    waiting: list[_Word] = []
    opens_sentence = False
    for word in words:
        opens_sentence |= word.opens_sentence
        if word.opens_name and waiting:  # Nothing goes before a name in its cue.
            end = units[-1][-1].end if units else since
            if unit := _set_apart(waiting, end, word.start):
                units.append(unit)
                waiting = []
            elif units:
                units[-1] += [x._replace(end=end) for x in waiting]
                waiting = []
        if word.is_timed and not _is_punctuation(word):
            unit = [x._replace(start=word.start, end=word.start) for x in waiting]
            unit.append(word)
            opens_name = any(x.opens_name for x in unit)
            unit[0] = unit[0]._replace(
                opens_sentence=opens_sentence, opens_name=opens_name
            )
            if units and _leads_on(units[-1], unit[0]):
                units[-1] += unit
            else:
                units.append(unit)
            waiting, opens_sentence = [], False
        elif waiting or not units or _opens(word, opens_sentence):
            waiting.append(word)
        else:
            end = units[-1][-1].end
            # A model may write punctuation at any time in the pause.
            is_near = word.is_timed and word.start - end < _PAUSE
            units[-1].append(word._replace(end=word.end if is_near else end))
    if units:
        units[-1] += [word._replace(end=units[-1][-1].end) for word in waiting]
    return units or ([waiting] if waiting else [])


def _leads_on(unit: _Unit, word: _Word) -> bool:
    """Whether the unit ends in an abbreviation, which belongs to the next word."""
    return (
        _ends_in_abbreviation(unit, word)
        and word.start - unit[-1].end < _LONGEST_CUE / 2
        and _columns(_joined(unit)) < _LINE_COLUMNS / 2
    )


def _ends_in_abbreviation(words: list[_Word], following: _Word) -> bool:
    if following.opens_sentence or following.opens_name:
        return False
    return bool(re.search(r"\w\.$", "".join(word.text for word in words[-2:])))


def _lines(words: list[_Word]) -> list[list[_Word]]:
    """One line if that is enough, or else the two that are most alike in length."""
    widths = list(itertools.accumulate(_columns(word.text) for word in words))
    indents = [word.text.startswith(" ") for word in words]
    if len(words) == 1 or widths[-1] - indents[0] <= _LINE_COLUMNS:
        return [words]

    def cost(i: int) -> tuple[bool, int]:
        width = max(widths[i - 1] - indents[0], widths[-1] - widths[i - 1] - indents[i])
        is_attached = _is_punctuation(words[i]) and not indents[i]
        is_attached |= _ends_in_abbreviation(words[max(i - 2, 0) : i], words[i])
        return is_attached, width

    at = min(range(1, len(words)), key=cost)
    return [words[:at], words[at:]]


def _fits(cue: list[_Word], unit: _Unit) -> bool:
    text, longer = _joined(cue), cue + unit
    is_long = max(len(text), _columns(text)) > _SHORT_SENTENCE
    return (
        not unit[0].opens_name
        and not (unit[0].opens_sentence and is_long)
        and unit[0].start - cue[-1].end < _PAUSE
        and unit[-1].end - cue[0].start <= _LONGEST_CUE
        and (
            _columns(_joined(longer)) < 1.5 * _LINE_COLUMNS
            or all(_columns(_joined(x)) <= _LINE_COLUMNS for x in _lines(longer))
        )
    )


def _groups(
    said: Mapping[int, Hypothesis], frame_rate: float
) -> list[tuple[int, list[_Word]]]:
    """Each cue's channel and words."""
    words = {channel: _words(x, frame_rate) for channel, x in said.items()}
    unspoken = {channel: left_out(x) for channel, x in said.items()}
    groups: list[tuple[int, list[_Word]]] = []
    for channel, first, own, _ in _turns.of(said, frame_rate):
        language = _results.origin_of(said[channel]).language
        indices = range(first, first + len(own))
        for is_out, run in itertools.groupby(indices, unspoken[channel].__contains__):
            if is_out:
                continue
            passage = _with_marks([words[channel][i] for i in run])
            since = groups[-1][1][-1].end if groups else 0
            units = _units(_with_sentences(passage, language), since)
            for i, unit in enumerate(units):
                if i == 0 or not _fits(groups[-1][1], unit):
                    groups.append((channel, []))
                groups[-1][1].extend(unit)
    return sorted(groups, key=lambda x: x[1][0].start) if len(said) > 1 else groups


def cues(said: Mapping[int, Hypothesis], frame_rate: float) -> Iterator[Cue]:
    """They begin in order, and overlap only where two speakers talk at once."""
    groups = _groups(said, frame_rate)
    start, ends = 0, dict.fromkeys(said, 0)
    last = {channel: recording_end(x, frame_rate) for channel, x in said.items()}
    for i, (channel, words) in enumerate(groups):
        start = max(words[0].start, ends[channel], start)
        end = min(words[-1].end + LINGER, last[channel])
        for later in range(i + 1, len(groups)):
            other, (word, *_) = groups[later]
            if other == channel or word.start >= words[-1].end:
                end = min(end, word.start)
                break
        end = ends[channel] = max(end, start + 1)
        lines = (one_line(_joined(line)) for line in _lines(words))
        if text := "\n".join(filter(None, lines)):
            yield Cue(text, 0, start=start, end=end)
