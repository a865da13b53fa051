"""Groups words into cues, and writes them as SRT or WebVTT."""

import html
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from tensorflow_addons_like.ctc.io._turns import Turn

_LINE_COLUMNS = 42
_MAX_SECONDS = 7.0
_PAUSE_SECONDS = 0.7
# A CTC model marks a sound with a frame or two, so a cue stays a little longer.
_LINGER_MILLISECONDS = 300
_SENTENCE_END = re.compile(r"[.!?…。！？][\"'”’»」)]*$")
_WORD_JOINER = "\u2060"


class _Word(NamedTuple):
    text: str  # With the space before it, if there is one.
    start: int  # In milliseconds.
    end: int


def _columns(words: list[_Word]) -> int:
    text = "".join(word.text for word in words).strip()
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _timed_words(turn: Turn, frame_rate: float) -> Iterator[_Word]:
    text, at = turn.text, 0
    for word in turn.words:
        space = " " if text[at : at + 1].isspace() else ""
        at = max(text.find(word.text, at), at) + len(word.text)
        start, end = (round(1000 * x / frame_rate) for x in (word.start, word.end))
        yield _Word(space + word.text, start, end)


def _lines(words: list[_Word]) -> list[list[_Word]]:
    """One line if that is enough, or else the two that are most alike in length."""
    if len(words) == 1 or _columns(words) <= _LINE_COLUMNS:
        return [words]
    splits = ([words[:i], words[i:]] for i in range(1, len(words)))
    return min(splits, key=lambda lines: max(map(_columns, lines)))


def _fits(cue: list[_Word], word: _Word) -> bool:
    if not any(map(str.isalnum, word.text)) and word.start == cue[-1].end:
        return True  # Punctuation stays with the word before it.
    ends_sentence = _SENTENCE_END.search(cue[-1].text) and _columns(cue) > 15
    return (
        not ends_sentence
        and word.start - cue[-1].end < 1000 * _PAUSE_SECONDS
        and word.end - cue[0].start <= 1000 * _MAX_SECONDS
        and (
            _columns([*cue, word]) < 1.5 * _LINE_COLUMNS
            or max(map(_columns, _lines([*cue, word]))) <= _LINE_COLUMNS
        )
    )


def _groups(turns: list[Turn], frame_rate: float) -> list[tuple[int, list[_Word]]]:
    """Each cue's channel and words."""
    groups: list[tuple[int, list[_Word]]] = []
    for turn in turns:
        for i, word in enumerate(_timed_words(turn, frame_rate)):
            if i == 0 or not _fits(groups[-1][1], word):
                groups.append((turn.channel, []))
            groups[-1][1].append(word)
    return sorted(groups, key=lambda x: x[1][0].start) if len(turns) > 1 else groups


def _cues(turns: list[Turn], frame_rate: float) -> Iterator[tuple[int, int, str]]:
    """They begin in order, and overlap only where two speakers talk at once."""
    groups = _groups(turns, frame_rate)
    start, ends = 0, dict.fromkeys((turn.channel for turn in turns), 0)
    for i, (channel, words) in enumerate(groups):
        start = max(words[0].start, ends[channel], start)
        end = words[-1].end + _LINGER_MILLISECONDS
        for later in range(i + 1, len(groups)):
            other, (word, *_) = groups[later]
            if other == channel or word.start >= words[-1].end:
                end = min(end, word.start)
                break
        end = ends[channel] = max(end, start + 1)
        lines = ("".join(word.text for word in line) for line in _lines(words))
        if text := "\n".join(filter(None, map(one_line, lines))):
            yield start, end, text


def one_line(text: str) -> str:
    """Leaves nothing that would end a line or a field, or steer a terminal."""
    return re.sub(r"[\0-\x1f\x7f-\x9f]", "\ufffd", " ".join(text.split()))


def _clock(milliseconds: int, point: str) -> str:
    minutes, rest = divmod(milliseconds, 60_000)
    return (
        f"{minutes // 60:02}:{minutes % 60:02}:{rest // 1000:02}{point}{rest % 1000:03}"
    )


def srt(turns: list[Turn], frame_rate: float) -> str:
    # SRT has no escapes, so an invisible character keeps text from being markup.
    return "".join(
        f"{number}\n{_clock(start, ',')} --> {_clock(end, ',')}\n"
        + re.sub(r"[<{\\]|--(?=>)|&(?=#?\w+;)", rf"\g<0>{_WORD_JOINER}", text)
        + "\n\n"
        for number, (start, end, text) in enumerate(_cues(turns, frame_rate), 1)
    )


def vtt(turns: list[Turn], frame_rate: float) -> str:
    return "WEBVTT\n\n" + "".join(
        f"{_clock(start, '.')} --> {_clock(end, '.')}\n{html.escape(text, False)}\n\n"
        for start, end, text in _cues(turns, frame_rate)
    )
