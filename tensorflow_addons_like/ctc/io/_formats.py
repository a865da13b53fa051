"""Writes one item's result in each of the output formats."""

import json
import math
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from tensorflow_addons_like.ctc import _results
from tensorflow_addons_like.ctc._results import Hypothesis, Span
from tensorflow_addons_like.ctc._timeline import Timeline, Times
from tensorflow_addons_like.ctc.io import (
    _captions,
    _notes,
    _subtitles,
    _textgrid,
    _turns,
)
from tensorflow_addons_like.ctc.io._markup import one_line

_TIMED_FORMATS = ("ctm", "srt", "vtt", "textgrid")
_FORMATS = ("text", "jsonl", *_TIMED_FORMATS)
_SCORES = ("score", "acoustic_score", "lm_score", "hotword_score")


# What each channel says, by its index.
_Said = Mapping[int, Hypothesis]
_Places = Sequence[Sequence[Span]]


def _span(span: Span, times: Times | None) -> dict[str, Any]:
    seconds = {"start": round(times[0], 4), "end": round(times[1], 4)} if times else {}
    return {
        "text": span.text,
        **seconds,
        "start_frame": span.start,
        "end_frame": span.end,
        "confidence": round(span.confidence, 4),
    }


def _times(timeline: Timeline | None, span: Span) -> Times | None:
    return timeline.of(span) if timeline else None


def _by_channel(value: Any) -> dict[int, Any]:
    if not isinstance(value, Mapping):
        return {0: value}
    return dict(zip(_notes.checked_channels(value), value.values(), strict=True))


def _channel_key(channel: int, channels: Mapping[int, Any]) -> dict[str, int]:
    """Nothing for a mono recording, or for emissions that are of no recording."""
    return {} if tuple(channels) == _notes.MONO else {"channel": channel}


def _word_records(
    result: Hypothesis,
    frame_rate: float | None,
    key: dict[str, int],
    characters: bool,
    places: _Places | None,
) -> list[dict[str, Any]]:
    words = result.words
    if places is not None and len(places) != len(words):
        raise ValueError(
            f"there are alternatives for {len(places)} words, but the result has "
            f"{len(words)}"
        )
    timeline = _results.timeline_of(result, frame_rate) if frame_rate else None
    all_times = timeline.of_parts(words) if timeline else [None] * len(words)
    letters = _results.characters_of(result) if characters else []
    records = []
    for i, (word, times) in enumerate(zip(words, all_times, strict=True)):
        record = _span(word, times) | {"aligned": word.aligned} | key
        if characters:
            own = letters[i]
            parts = timeline.of_parts(own, times) if timeline else [None] * len(own)
            record["characters"] = list(map(_span, own, parts))
        if places is not None:
            rivals = (
                _span(x, times if x[1:3] == word[1:3] else _times(timeline, x))
                for x in places[i]
            )
            record["alternatives"] = [
                x for x in rivals if x["confidence"] or x["text"] == word.text
            ]
        records.append(record)
    return records


def _record(
    said: _Said,
    frame_rate: float | None,
    characters: bool,
    alternatives: Mapping[int, _Places] | None = None,
) -> dict[str, Any]:
    words, groups = {}, {}
    for channel, result in said.items():
        key = _channel_key(channel, said)
        places = None if alternatives is None else alternatives.get(channel, ())
        words[channel] = _word_records(result, frame_rate, key, characters, places)
        prefix = f"{channel}/" * (len(said) > 1)  # Each channel matches the pattern.
        timeline = _results.timeline_of(result, frame_rate) if frame_rate else None
        for name, span in result.groups.items():
            groups[prefix + name] = _span(span, _times(timeline, span)) | key
    scores = {name: sum(getattr(x, name) for x in said.values()) for name in _SCORES}
    return {
        "text": _turns.text_of(said, frame_rate),
        **{k: round(x, 4) if math.isfinite(x) else None for k, x in scores.items()},
        "confidence": round(min(x.confidence for x in said.values()), 4),
        "groups": groups,
        "words": [
            word
            for turn in _turns.of(said, frame_rate)
            for word in words[turn.channel][turn.first : turn.first + len(turn.words)]
        ],
    }


def _best_combinations(lists: Mapping[int, list[Hypothesis]]) -> list[_Said]:
    """The n-best list of all the channels together, as long as the longest of them."""
    count = max(map(len, lists.values()))
    best: list[_Said] = [{}]
    for channel, results in lists.items():
        # The pair of the i-th and the j-th has i * j - 1 others that are no worse.
        best = [
            {**said, channel: result}
            for i, said in enumerate(best, 1)
            for result in results[: count // i]
        ]
        if len(best[0]) > 1:
            best.sort(key=lambda said: -sum(x.score for x in said.values()))
        del best[count:]
    return best


def _json_line(record: dict[str, Any]) -> str:
    line = json.dumps(record, ensure_ascii=False)
    # Some readers end a line at these.
    return re.sub("[\x85\u2028\u2029]", lambda c: json.dumps(c[0])[1:-1], line) + "\n"


def _ctm(id: str, said: _Said, frame_rate: float) -> str:
    def field(text: str) -> str:
        return one_line(text).replace(" ", "_") or "_"

    name = re.sub("^;;", "_;;", field(id))  # Those would begin a comment.
    lines = []
    for channel in sorted(said, key=lambda x: str(x + 1)):  # As sclite needs them.
        result = said[channel]
        unspoken = _captions.left_out(result)
        times = _captions.milliseconds(result, frame_rate)
        lines += [
            f"{name} {channel + 1} {start / 1000:.3f} {(end - start) / 1000:.3f} "
            f"{field(word.text)} {word.confidence:.3f}\n"
            for i, (word, (start, end)) in enumerate(
                zip(result.words, times, strict=True)
            )
            if i not in unspoken
        ]
    return "".join(lines)


def _check(format: str, formats: Sequence[str]) -> None:
    if format not in formats:
        raise ValueError(f"format must be one of {', '.join(formats)}, not {format!r}")


def _rate(
    given: float | Literal["auto"] | None, origins: Iterable[_results.Origin]
) -> float | None:
    """Takes the origins of all that needs seconds."""
    if given != "auto":
        if given is not None and not 0 < given < math.inf:
            raise ValueError(f"frame_rate is {given}, but must be above 0")
        return given
    rates = {origin.frame_rate for origin in origins}
    if len(known := sorted(filter(None, rates))) > 1:
        raise ValueError(
            f"the results have {known[0]:g} and {known[1]:g} frames a second; "
            "format them apart, or pass frame_rate"
        )
    if rates and not known:
        warnings.warn(
            "the model's frames a second are not known, so the times assume 50; "
            "pass frame_rate",
            stacklevel=3,
        )
    return known[0] if known else 50.0


def _needed(frame_rate: float | None, format: str) -> float:
    if frame_rate is None:
        raise ValueError(f"the format {format} has seconds, so it needs a frame_rate")
    return frame_rate


def format_hits(
    hits: Sequence[Span] | Mapping[int, Sequence[Span]],
    format: str,
    *,
    id: str = "",
    frame_rate: float | Literal["auto"] | None = "auto",
) -> str:
    """Returns a line of "tsv" or "jsonl" for each hit of `Decoder.find`.

    `hits` may map a recording's channels to theirs. `frame_rate` is as for
    `format_result`. A hit that was pickled or rebuilt does not know its decoder's.
    """
    _check(format, ("tsv", "jsonl"))
    channels = {channel: list(own) for channel, own in _by_channel(hits).items()}
    origins = (_results.origin_of_hit(x) for own in channels.values() for x in own)
    frame_rate = _rate(frame_rate, origins)
    rate = frame_rate if format == "jsonl" else _needed(frame_rate, format)
    found = []
    for channel, own in channels.items():
        key = _channel_key(channel, channels)
        times = _results.times_of_hits(own, rate) if rate else [None] * len(own)
        found += [(x, at, key) for x, at in zip(own, times, strict=True)]
    if len(channels) > 1:
        found.sort(key=lambda hit: hit[0].start)
    if format == "jsonl":
        records = ({"id": id, **_span(x, at), **key} for x, at, key in found)
        return "".join(map(_json_line, records))
    return "".join(
        f"{one_line(id)}\t{at[0]:.3f}\t{at[1]:.3f}\t"
        f"{one_line(x.text)}\t{x.confidence:.3f}"
        + (f"\t{key['channel']}\n" if key else "\n")
        for x, at, key in found
        if at
    )


def format_result(
    result: Hypothesis
    | Sequence[Hypothesis]
    | Mapping[int, Hypothesis | Sequence[Hypothesis]],
    format: str,
    *,
    id: str = "",
    frame_rate: float | Literal["auto"] | None = "auto",
    alternatives: _Places | Mapping[int, _Places] | None = None,
    characters: bool = False,
) -> str:
    """Returns one item's lines of a file, or the whole of subtitles or a TextGrid.

    Args:
        result: A hypothesis or, for "text" and "jsonl", an n-best list. Or a mapping
            from a recording's channels to those, whose turns are then put in order.
        format: "text", "jsonl", "ctm", "srt", "vtt" or "textgrid". Subtitles keep the
            cues of a text from `read_script`.
        id: The item's name, which subtitles do not show.
        frame_rate: The model's frames a second. "auto" is the decoder's, or with a
            warning 50 if it had none. With None, "jsonl" has only frames, and the
            formats that need seconds raise ValueError.
        alternatives: From `Lattice.alternatives`, for the first result's words, and
            by channel if that is. Only "jsonl" shows them.
        characters: Whether "jsonl" gives each word's characters, with their times.
    """
    _check(format, _FORMATS)
    given = _by_channel(result)
    is_list = not all(isinstance(x, Hypothesis) for x in given.values())
    lists = {n: [x] if isinstance(x, Hypothesis) else list(x) for n, x in given.items()}
    for own in lists.values():
        if not own or not all(isinstance(x, Hypothesis) for x in own):
            raise TypeError("result must be a Hypothesis, or a list of one or more")
    if is_list and format in _TIMED_FORMATS:
        raise ValueError(f"a list of results needs text or jsonl, not {format}")
    results = _best_combinations(lists)
    best = results[0]
    is_timed = format != "text" or len(best) > 1  # Turns depend on pauses.
    origins = map(_results.origin_of, best.values()) if is_timed else ()
    frame_rate = _rate(frame_rate, origins)
    match format:
        case "text":
            texts = (_turns.text_of(said, frame_rate) for said in results)
            return "".join(f"{one_line(id)}\t{one_line(text)}\n" for text in texts)
        case "ctm":
            return _ctm(id, best, _needed(frame_rate, format))
        case "srt" | "vtt":
            return _subtitles.write(best, format, _needed(frame_rate, format))
        case "textgrid":
            return _textgrid.write(best, _needed(frame_rate, format))
    places = None if alternatives is None else _by_channel(alternatives)
    record = {"id": id, **_record(best, frame_rate, characters, places)}
    if is_list:
        record["nbest"] = [_record(said, frame_rate, characters) for said in results]
    return _json_line(record)
