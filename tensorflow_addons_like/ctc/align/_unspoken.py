"""Says which words and cues of a text the audio lacks."""

import itertools
from collections.abc import Iterator

from tensorflow_addons_like.ctc._results import Span
from tensorflow_addons_like.ctc._script import Cue, Script
from tensorflow_addons_like.ctc.align import _skips
from tensorflow_addons_like.ctc.align._words import Word, quote

_MOST_NAMED = 20


def _name(cue: Cue) -> str:
    identifier = "".join(filter(str.isprintable, cue.identifier[:40]))
    return f"cue {identifier} (line {cue.line})" if identifier else f"line {cue.line}"


def _names(script: Script, indices: list[int]) -> str:
    runs = [
        [index for _, index in run]
        for _, run in itertools.groupby(enumerate(indices), lambda x: x[1] - x[0])
    ]
    names = [
        " to ".join(_name(script.cues[i]) for i in sorted({run[0], run[-1]}))
        for run in runs[:_MOST_NAMED]
    ]
    if more := sum(map(len, runs[_MOST_NAMED:])):
        names.append(f"{more:,} more")
    return ", ".join(names)


def _passages(
    words: list[Word], silent: list[bool], spans: list[Span]
) -> Iterator[str]:
    end = 0
    for is_silent, group in itertools.groupby(silent):
        run = range(end, end := end + len(list(group)))
        if not is_silent:
            continue
        if (first := next((i for i in run if words[i].is_due), None)) is not None:
            last = next(i for i in reversed(run) if words[i].is_due)
            yield (
                f"the audio lacks words {first} to {last} of the text "
                f"({quote(words[first : last + 1])}), near frame {spans[first].start}"
            )


def notes(
    text: str, words: list[Word], silent: list[bool], spans: list[Span]
) -> tuple[list[str], list[str]]:
    """Returns what is amiss, and what is only worth knowing.

    The words of a cue that is named are not told of again.
    """
    faults, remarks = [], []
    if isinstance(text, Script) and text.cues:
        silent = list(silent)
        lacking: list[int] = []
        wordless: list[int] = []
        for i, (first, end) in enumerate(_skips.cue_ranges(text, words)):
            if first < end and all(x.start == x.end for x in spans[first:end]):
                is_due = any(word.is_due for word in words[first:end])
                (lacking if is_due else wordless).append(i)
                silent[first:end] = [False] * (end - first)
        if lacking:
            faults.append(f"not spoken: {_names(text, lacking)}")
        if wordless:
            remarks.append(f"only notes or signs, not spoken: {_names(text, wordless)}")
    return [*faults, *_passages(words, silent, spans)], remarks
