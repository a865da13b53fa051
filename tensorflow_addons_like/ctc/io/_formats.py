"""Writes one item's result in each of the output formats."""

import json
import math
import re
from collections.abc import Sequence
from typing import Any

from tensorflow_addons_like.ctc._results import Hypothesis, Span, characters_of
from tensorflow_addons_like.ctc.io import _subtitles
from tensorflow_addons_like.ctc.io._subtitles import one_line

_TIMED_FORMATS = ("ctm", "srt", "vtt")
_FORMATS = ("text", "jsonl", *_TIMED_FORMATS)
_SCORES = ("score", "acoustic_score", "lm_score", "hotword_score")


def _span(span: Span, frame_rate: float) -> dict[str, Any]:
    return {
        "text": span.text,
        "start": round(span.start / frame_rate, 4),
        "end": round(span.end / frame_rate, 4),
        "start_frame": span.start,
        "end_frame": span.end,
        "confidence": round(span.confidence, 4),
    }


def _record(result: Hypothesis, frame_rate: float, characters: bool) -> dict[str, Any]:
    scores = {name: getattr(result, name) for name in _SCORES}
    words = [_span(x, frame_rate) | {"aligned": x.aligned} for x in result.words]
    if characters:
        for word, spans in zip(words, characters_of(result), strict=True):
            word["characters"] = [_span(span, frame_rate) for span in spans]
    return {
        "text": result.text,
        **{k: round(x, 4) if math.isfinite(x) else None for k, x in scores.items()},
        "confidence": round(result.confidence, 4),
        "groups": {name: _span(x, frame_rate) for name, x in result.groups.items()},
        "words": words,
    }


def _add_alternatives(
    words: list[dict[str, Any]], places: Sequence[Sequence[Span]], frame_rate: float
) -> None:
    if len(places) != len(words):
        raise ValueError(
            f"there are alternatives for {len(places)} words, but the result has "
            f"{len(words)}"
        )
    for word, place in zip(words, places, strict=True):
        spans = (_span(span, frame_rate) for span in place)
        word["alternatives"] = [
            span for span in spans if span["confidence"] or span["text"] == word["text"]
        ]


def _json_line(record: dict[str, Any]) -> str:
    line = json.dumps(record, ensure_ascii=False)
    # Some readers end a line at these.
    return re.sub("[\x85\u2028\u2029]", lambda c: json.dumps(c[0])[1:-1], line) + "\n"


def _ctm(id: str, result: Hypothesis, frame_rate: float) -> str:
    def field(text: str) -> str:
        return one_line(text).replace(" ", "_") or "_"

    name = re.sub("^;;", "_;;", field(id))  # Those would begin a comment.
    return "".join(
        f"{name} 1 {word.start / frame_rate:.3f} "
        f"{(word.end - word.start) / frame_rate:.3f} "
        f"{field(word.text)} {word.confidence:.3f}\n"
        for word in result.words
    )


def _check(format: str, formats: Sequence[str], frame_rate: float) -> None:
    if format not in formats:
        raise ValueError(f"format must be one of {', '.join(formats)}, not {format!r}")
    if not 0 < frame_rate < math.inf:
        raise ValueError(f"frame_rate is {frame_rate}, but must be above 0")


def format_hits(
    hits: Sequence[Span], format: str, *, id: str = "", frame_rate: float = 50.0
) -> str:
    """Returns a line of "tsv" or "jsonl" for each hit of `Decoder.find`."""
    _check(format, ("tsv", "jsonl"), frame_rate)
    if format == "jsonl":
        return "".join(_json_line({"id": id, **_span(x, frame_rate)}) for x in hits)
    return "".join(
        f"{one_line(id)}\t{x.start / frame_rate:.3f}\t{x.end / frame_rate:.3f}\t"
        f"{one_line(x.text)}\t{x.confidence:.3f}\n"
        for x in hits
    )


def format_result(
    result: Hypothesis | Sequence[Hypothesis],
    format: str,
    *,
    id: str = "",
    frame_rate: float = 50.0,
    alternatives: Sequence[Sequence[Span]] | None = None,
    characters: bool = False,
) -> str:
    """Returns one item's lines of a file, or for subtitles the whole file.

    Args:
        result: A hypothesis or, for "text" and "jsonl", an n-best list.
        format: "text", "jsonl", "ctm", "srt" or "vtt".
        id: The item's name, which subtitles do not show.
        frame_rate: The model's frames a second.
        alternatives: From `Lattice.alternatives`, for the first result's words. Only
            "jsonl" shows them.
        characters: Whether "jsonl" gives each word's characters, with their times.
    """
    _check(format, _FORMATS, frame_rate)
    is_list = not isinstance(result, Hypothesis)
    results = [result] if isinstance(result, Hypothesis) else list(result)
    if not results or not all(isinstance(x, Hypothesis) for x in results):
        raise TypeError("result must be a Hypothesis, or a list of one or more")
    if is_list and format in _TIMED_FORMATS:
        raise ValueError(f"a list of results needs text or jsonl, not {format}")
    best = results[0]
    match format:
        case "text":
            return "".join(f"{one_line(id)}\t{one_line(x.text)}\n" for x in results)
        case "ctm":
            return _ctm(id, best, frame_rate)
        case "srt":
            return _subtitles.srt(best, frame_rate)
        case "vtt":
            return _subtitles.vtt(best, frame_rate)
    record = {"id": id, **_record(best, frame_rate, characters)}
    if alternatives is not None:
        _add_alternatives(record["words"], alternatives, frame_rate)
    if is_list:
        record["nbest"] = [_record(x, frame_rate, characters) for x in results]
    return _json_line(record)
