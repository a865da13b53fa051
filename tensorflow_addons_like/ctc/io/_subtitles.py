"""Groups words into cues, and writes them as SRT or WebVTT."""

import html
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from tensorflow_addons_like.ctc._results import Hypothesis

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


def _timed_words(result: Hypothesis, frame_rate: float) -> Iterator[_Word]:
    text, at = result.text, 0
    for word in result.words:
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


def _cues(result: Hypothesis, frame_rate: float) -> Iterator[tuple[int, int, str]]:
    groups: list[list[_Word]] = []
    for word in _timed_words(result, frame_rate):
        if not groups or not _fits(groups[-1], word):
            groups.append([])
        groups[-1].append(word)
    end = 0
    for i, words in enumerate(groups):
        start, end = max(words[0].start, end), words[-1].end + _LINGER_MILLISECONDS
        if i + 1 < len(groups):
            end = min(end, groups[i + 1][0].start)
        end = max(end, start + 1)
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


def srt(result: Hypothesis, frame_rate: float) -> str:
    # SRT has no escapes, so an invisible character keeps text from being markup.
    return "".join(
        f"{number}\n{_clock(start, ',')} --> {_clock(end, ',')}\n"
        + re.sub(r"[<{\\]|--(?=>)|&(?=#?\w+;)", rf"\g<0>{_WORD_JOINER}", text)
        + "\n\n"
        for number, (start, end, text) in enumerate(_cues(result, frame_rate), 1)
    )


def vtt(result: Hypothesis, frame_rate: float) -> str:
    return "WEBVTT\n\n" + "".join(
        f"{_clock(start, '.')} --> {_clock(end, '.')}\n{html.escape(text, False)}\n\n"
        for start, end, text in _cues(result, frame_rate)
    )
