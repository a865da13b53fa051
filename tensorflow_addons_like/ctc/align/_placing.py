"""From a path's labels to the frames of the written words."""

import bisect
import itertools
import math
import statistics
from collections.abc import Iterator, Sequence

from tensorflow_addons_like.ctc._results import Span
from tensorflow_addons_like.ctc.align import _sharing
from tensorflow_addons_like.ctc.align._skips import Skip
from tensorflow_addons_like.ctc.align._words import Word

# The label, its frames, its confidence, and the positions of its letters.
Token = tuple[int, int, int, float, int, int]
GapToken = tuple[int, int, int, float]


def tokens_by_word(words: list[Word], tokens: list[Token]) -> list[Sequence[Token]]:
    lettered = [token for token in tokens if token[4] < token[5]]
    begins = [token[4] for token in lettered]
    ends = [token[5] for token in lettered]
    own: list[Sequence[Token]] = []
    for word in words:
        found: Sequence[Token] = ()  # Empty lists would keep the collector busy.
        if word.has_labels:
            first = bisect.bisect_right(ends, word.begin)
            found = lettered[first : bisect.bisect_left(begins, word.end)]
        own.append(own[-1] if word.spelling.is_joined and own and not found else found)
    return own


def find_silent(
    words: list[Word], tokens: list[Sequence[Token]], skips: list[Skip]
) -> list[bool]:
    """Which words the path leaves out. One without labels goes with its skip."""
    silent = [
        not (own or word.is_lost) for word, own in zip(words, tokens, strict=True)
    ]
    for first, end, _ in skips:
        if not any(tokens[first:end]) and any(x.has_labels for x in words[first:end]):
            silent[first:end] = [True] * (end - first)
    return silent


def _heard(in_gaps: list[GapToken], keys: Sequence[bytes]) -> Iterator[_sharing.Heard]:
    opens_word = True
    for label, start, end, _ in in_gaps:
        key = keys[label]
        if size := len(key.strip()):
            yield _sharing.Heard(start, end, size, opens_word or key.startswith(b" "))
        opens_word = key.endswith(b" ") or not size


def _pace(starts: set[int]) -> float:
    steps = [b - a for a, b in itertools.pairwise(sorted(starts))]
    return statistics.median(steps or [1])


def place(
    words: list[Word],
    tokens: list[Sequence[Token]],
    silent: list[bool],
    in_gaps: list[GapToken],
    keys: Sequence[bytes],
    free_ends: bool,
) -> list[Span]:
    """`keys` has what each label spells."""
    spans: list[Span | None] = [
        Span(word.text, own[0][1], own[-1][2], math.prod([x[3] for x in own]))
        if own
        else None
        for word, own in zip(words, tokens, strict=True)
    ]
    lost: dict[tuple[int, float], list[int]] = {}  # By the frames between neighbours.
    start, waiting = 0, []
    for i, span in enumerate(spans):
        if span is None:
            waiting += [i] * (not silent[i])
            continue
        if waiting:
            lost[start, span.start], waiting = waiting, []
        start = span.end
    if waiting:
        lost[start, math.inf] = waiting
    if lost:
        heard = list(_heard(in_gaps, keys))
        starts = [x.start for x in heard]
        pace = _pace({*starts, *(x[1] for own in tokens for x in own)})
    for (start, end), indices in lost.items():
        inside = heard[
            bisect.bisect_left(starts, start) : bisect.bisect_left(starts, end)
        ]
        free = free_ends and start == 0, free_ends and end == math.inf
        texts = [words[i].text for i in indices]
        for i, found in zip(
            indices, _sharing.share(texts, inside, pace, free), strict=True
        ):
            spans[i] = found and Span(words[i].text, *found, 0.0, False)
    return _with_silent_words(words, spans)


def _with_silent_words(words: list[Word], spans: list[Span | None]) -> list[Span]:
    """They stand by the word before, but a name and what opens the text by the next."""
    placed: list[Span] = []
    waiting: list[Word] = []
    for word, span in zip(words, spans, strict=True):
        if span is not None:
            placed += [
                Span(x.text, span.start, span.start, 0.0, False) for x in waiting
            ]
            placed.append(span)
            waiting = []
        elif waiting or word.is_name or not placed:
            waiting.append(word)
        else:
            placed.append(Span(word.text, placed[-1].end, placed[-1].end, 0.0, False))
    end = placed[-1].end if placed else 0
    return placed + [Span(x.text, end, end, 0.0, False) for x in waiting]
