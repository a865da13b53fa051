"""Writes one item's result in each of the output formats."""

import json
import math
import re
from typing import Any

from tensorflow_addons_like import ctc
from tensorflow_addons_like.cli import _subtitles
from tensorflow_addons_like.cli._subtitles import one_line

SUFFIXES = {
    "text": ".txt",
    "jsonl": ".jsonl",
    "ctm": ".ctm",
    "srt": ".srt",
    "vtt": ".vtt",
}
SUBTITLES = {"srt": _subtitles.srt, "vtt": _subtitles.vtt}
_SCORES = ("score", "acoustic_score", "lm_score", "hotword_score")


def _record(result: ctc.Hypothesis, frame_rate: float) -> dict[str, Any]:
    scores = {name: getattr(result, name) for name in _SCORES}
    return {
        "text": result.text,
        **{k: round(x, 4) if math.isfinite(x) else None for k, x in scores.items()},
        "words": [
            {
                "text": word.text,
                "start": round(word.start / frame_rate, 4),
                "end": round(word.end / frame_rate, 4),
                "start_frame": word.start,
                "end_frame": word.end,
                "confidence": round(word.confidence, 4),
                "aligned": word.aligned,
            }
            for word in result.words
        ],
    }


def _json_line(record: dict[str, Any]) -> str:
    line = json.dumps(record, ensure_ascii=False)
    # Some readers end a line at these.
    return re.sub("[\x85\u2028\u2029]", lambda c: json.dumps(c[0])[1:-1], line) + "\n"


def _ctm(id: str, result: ctc.Hypothesis, frame_rate: float) -> str:
    def field(text: str) -> str:
        return one_line(text).replace(" ", "_") or "_"

    name = re.sub("^;;", "_;;", field(id))  # Those would begin a comment.
    return "".join(
        f"{name} 1 {word.start / frame_rate:.3f} "
        f"{(word.end - word.start) / frame_rate:.3f} "
        f"{field(word.text)} {word.confidence:.3f}\n"
        for word in result.words
    )


def render(
    format: str,
    id: str,
    best: ctc.Hypothesis,
    nbest: list[ctc.Hypothesis] | None,
    frame_rate: float,
) -> str:
    if format in SUBTITLES:
        return SUBTITLES[format](best, frame_rate)
    if format == "ctm":
        return _ctm(id, best, frame_rate)
    if format == "text":
        results = nbest or [best]
        return "".join(f"{one_line(id)}\t{one_line(x.text)}\n" for x in results)
    record = {"id": id, **_record(best, frame_rate)}
    if nbest is not None:
        record["nbest"] = [_record(result, frame_rate) for result in nbest]
    return _json_line(record)
