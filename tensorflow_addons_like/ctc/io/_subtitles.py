"""Writes SRT and WebVTT: the cues of the script that was aligned, or else our own."""

import re
from collections.abc import Iterator, Mapping

from tensorflow_addons_like.ctc import _results
from tensorflow_addons_like.ctc._results import Hypothesis
from tensorflow_addons_like.ctc._script import Cue, Script
from tensorflow_addons_like.ctc.io import _captions, _markup, _retiming

# How each format puts a cue at the top of the picture.
_TOP = {
    "srt": re.compile(r"\{\\an[789]"),
    "vtt": re.compile(r"(?<!\S)line:(\d|[12]?\d(\.\d+)?%)(?![\d.%])"),
}


def _converted(cue: Cue, source: str, format: str) -> Cue:
    """Keeps what both formats can say."""
    if source == format:
        return cue
    text, settings = _markup.convert(cue.text, source, format), ""
    if source == "srt" and _TOP[source].search(cue.text):
        settings = "line:0"
    elif source == "vtt" and _TOP[source].search(cue.settings):
        text = "{\\an8}" + text
    return cue._replace(text=text, settings=settings)


def _blocks(cues: list[Cue], source: str, format: str) -> Iterator[str]:
    point = "," if format == "srt" else "."
    has_numbers = source == "srt" and all(cue.identifier for cue in cues)
    for number, given in enumerate(cues, 1):
        cue = _converted(given, source, format)
        name = cue.identifier if format == "vtt" or has_numbers else str(number)
        start, end = (_markup.clock(x, point) for x in (cue.start, cue.end))
        lines = name, f"{start} --> {end} {cue.settings}".rstrip(), cue.text
        before = cue.before if format == "vtt" else ""
        yield before + "\n".join(filter(None, lines)) + "\n\n"


def write(said: Mapping[int, Hypothesis], format: str, frame_rate: float) -> str:
    """`format` is "srt" or "vtt"."""
    result, *others = said.values()
    script = _results.script_of(result)
    if script is not None and script.cues and not others:
        cues = _retiming.cues(result, script, frame_rate)
    else:
        cues, script = list(_captions.cues(said, frame_rate)), Script("")
    text = "".join(_blocks(cues, script.markup, format))
    if format == "srt":
        return text
    has_header = bool(cues) and cues[0].before.startswith("WEBVTT")
    return "WEBVTT\n\n" * (not has_header) + text + script.after
