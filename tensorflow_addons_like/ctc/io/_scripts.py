"""Reads a text to align: prose, lines, SRT or WebVTT."""

import itertools
import os
import re
from collections.abc import Iterator

from tensorflow_addons_like.ctc import _files
from tensorflow_addons_like.ctc._script import Cue, Script
from tensorflow_addons_like.ctc.io import _lines, _markup

_TIMES = re.compile(rf"\s*({_markup.CLOCK})\s*-->\s*({_markup.CLOCK})(?:\s(.*))?")
# What was meant for a cue's times. "10:30 - 11:00" and "left --> right" are text.
_LIKE_TIMES = re.compile(
    r"\s*(?:\S*\d:\d\S*\s*-->|-->\s*\d+:\d|[\d:,.]{4,20}\s*[-–—=]*[>→]\s*\d+:\d"
    r"|\d+:\d\d:\d\d[,.]\d{3}[\s–—-]*(?:$|\d+:\d))"
)
_NUMBER = re.compile(r"\s*#?(\d{1,9})\.?\s*")
_HEADER = re.compile(r"\s*WEBVTT(\s.*)?")
_BLOCK = re.compile(r"NOTE(\s.*)?|(STYLE|REGION)\s*")
_EXAMPLE = "such as 00:01:02,500 --> 00:01:04,000"


def _markup_of(path: str, lines: list[str]) -> str:
    first = list(itertools.islice(filter(str.strip, lines), 2))
    if first and _HEADER.fullmatch(first[0]):
        return "vtt"
    suffix = os.path.splitext(path.lower().removesuffix(".gz"))[1]
    is_named = suffix in (".srt", ".vtt")
    # Prose may quote a cue.
    count = sum(bool(_TIMES.fullmatch(line)) for line in lines if "-->" in line)
    if count > 1 or any(map(_LIKE_TIMES.match, lines if is_named else first)):
        return "vtt" if suffix == ".vtt" else "srt"
    return ""


class _Reader:
    """Goes by the lines of times, since blank lines and numbers are often missing.

    Lines are given by their indices.
    """

    def __init__(self, path: str, lines: list[str], markup: str) -> None:
        self._path, self._lines, self._is_vtt = path, lines, markup == "vtt"
        self.cues: list[Cue] = []
        self.blocks = ""  # Those since the last cue.

    def read(self) -> None:
        waiting: list[int] = []
        is_note = False
        for i, line in enumerate(self._lines):
            if not line.strip():
                continue
            if self._is_vtt and self._begins_block(i):
                is_note = bool(_BLOCK.fullmatch(line))
            if times := _TIMES.fullmatch(line):
                self._add_cue(i, times, waiting)
                waiting, is_note = [], False
            elif _LIKE_TIMES.match(line) and not is_note:
                cause = f"{_lines.quote(line)} is not a cue's times, {_EXAMPLE}"
                raise _lines.error_at(self._path, i + 1, cause)
            else:
                waiting.append(i)
        self._end_cue(waiting, "")

    def _begins_block(self, i: int) -> bool:
        return i == 0 or not self._lines[i - 1].strip()

    def _is_identifier(self, i: int, times: int, is_alone: bool) -> bool:
        line, touches = self._lines[i], i + 1 == times
        number = _NUMBER.fullmatch(line)
        if self._begins_block(i):
            is_name = self._is_vtt and touches and not _HEADER.fullmatch(line)
            return bool(number or is_name)
        if not (number and touches and self.cues):
            return bool(number and touches)
        last = _NUMBER.fullmatch(self.cues[-1].identifier)
        return last is not None and (not is_alone or int(number[1]) == int(last[1]) + 1)

    def _add_cue(self, i: int, times: re.Match[str], waiting: list[int]) -> None:
        identifier = ""
        if waiting and self._is_identifier(waiting[-1], i, len(waiting) == 1):
            identifier = self._lines[waiting.pop()].strip()
            if not self._is_vtt:
                identifier = identifier.strip("#.")
        self._end_cue(waiting, identifier)
        start, end = map(_markup.milliseconds, times.group(1, 2))
        settings = (times[3] or "").strip()
        self.cues.append(Cue("", i + 1, identifier, start, end, settings, self.blocks))
        self.blocks = ""

    def _split(self, waiting: list[int]) -> Iterator[list[int]]:
        starts = [k for k, i in enumerate(waiting) if not k or self._begins_block(i)]
        return (waiting[a:b] for a, b in itertools.pairwise([*starts, len(waiting)]))

    def _end_cue(self, waiting: list[int], next_identifier: str) -> None:
        """Gives the lines since the last times to their cue, or to other blocks."""
        own: list[str] = []
        others: list[str] = []
        for block in self._split(waiting):
            first, lines = block[0], [self._lines[i] for i in block]
            is_other = _BLOCK.fullmatch(lines[0]) or _HEADER.fullmatch(lines[0])
            if self.cues and first == self.cues[-1].line:
                own += lines
            elif self._is_vtt and is_other:
                others.append("\n".join(lines).lstrip() + "\n\n")
            elif not others and self._goes_on(lines[0], bool(own), next_identifier):
                own += lines
            else:
                at = block[len(block) > 1 and bool(_NUMBER.fullmatch(lines[0]))]
                shown = _lines.quote(self._lines[at])
                cause = f"{shown} is in a cue that lacks its times, {_EXAMPLE}"
                raise _lines.error_at(self._path, at + 1, cause)
        self.blocks = "".join(others)
        if self.cues:
            self.cues[-1] = self.cues[-1]._replace(text="\n".join(own))

    def _goes_on(self, line: str, has_text: bool, next_identifier: str) -> bool:
        """Whether a block is the last cue's text, after a stray blank line."""
        if not self.cues:
            return False
        last = _NUMBER.fullmatch(self.cues[-1].identifier)
        if last and next_identifier == str(int(last[1]) + 1):
            return True  # No cue is missing.
        if _NUMBER.fullmatch(line):
            return False
        return not has_text or bool(last and not next_identifier and not self._is_vtt)


def read_script(path: _files.Path, *, keep_lines: bool = False) -> Script:
    """Reads prose, SRT or WebVTT as a str for `Decoder.align`, without its tags.

    The alignment remembers the file's cues, and `format_result` gives them new times.

    Args:
        path: "-" is standard input.
        keep_lines: Makes a cue of each line of a file that has no cues.
    """
    name = os.fsdecode(path)
    lines = _lines.read_text(name).split("\n")
    cues, after = [], ""
    if markup := _markup_of(name, lines):
        reader = _Reader(name, lines, markup)
        reader.read()
        cues, after = reader.cues, reader.blocks
    elif keep_lines:
        cues = [Cue(x.strip(), n) for n, x in enumerate(lines, 1) if x.strip()]
    else:
        return Script("".join(f"{line}\n" for line in lines))
    texts = [_markup.spoken(cue.text, markup) + "\n" for cue in cues]
    starts = tuple(itertools.accumulate(map(len, texts), initial=0))[:-1]
    return Script("".join(texts), tuple(cues), starts, markup, after)
