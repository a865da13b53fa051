"""Finds the tokens, and so the frames, behind each character of a result's words."""

import bisect
import codecs
import difflib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

# Text, start, end and confidence, as a Span begins.
_Timed = Sequence[tuple[str, int, int, float, bool]]


class Character(NamedTuple):
    text: str
    start: int
    end: int
    tokens: tuple[int, ...]  # Their indices. A joiner or an unspoken mark has none.


def _spelled(
    own: list[int], spellings: Sequence[bytes], joiner: str
) -> Iterator[tuple[str, tuple[int, ...]]]:
    """What the `own` tokens write, a character at a time, each with its tokens."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    pending: tuple[int, ...] = ()
    for index in own:
        if spellings[index] and not pending and index != own[0]:
            yield from ((character, ()) for character in joiner)
        for byte in spellings[index]:
            pending += (index,) * (index not in pending)
            for character in decoder.decode(bytes([byte])):
                yield character, pending
                pending = (index,)
            if not decoder.getstate()[0]:
                pending = ()
    yield from ((character, pending) for character in decoder.decode(b"", final=True))


def _match(
    word: str, spelled: list[tuple[str, tuple[int, ...]]]
) -> list[tuple[int, ...]]:
    """Each character's tokens."""
    if (at := "".join(text for text, _ in spelled).find(word)) >= 0:
        return [tokens for _, tokens in spelled[at : at + len(word)]]
    # A hotword, a lexicon or `align` wrote it. What differs shares its tokens evenly.
    spelled = [x for x in spelled if x[1] and not x[0].isspace()]
    matcher = difflib.SequenceMatcher(
        None, [x.lower() for x in word], [text.lower() for text, _ in spelled]
    )
    found = []
    for _, begin, end, first, last in matcher.get_opcodes():
        size = end - begin
        for i in range(size):
            low, high = (first + k * (last - first) // size for k in (i, i + 1))
            share = spelled[low : min(max(high, low + 1), last)]
            found.append(tuple(sorted({k for _, tokens in share for k in tokens})))
    return found


def of_words(
    words: _Timed, tokens: _Timed, spellings: Sequence[bytes], joiner: str
) -> list[list[Character]]:
    """A label of several characters gives each of them all its frames."""
    by_time = sorted(range(len(tokens)), key=lambda index: tokens[index][1])
    starts = [tokens[index][1] for index in by_time]
    result = []
    for text, start, end, *_ in words:
        first, last = (bisect.bisect_left(starts, frame) for frame in (start, end))
        spelled = list(_spelled(sorted(by_time[first:last]), spellings, joiner))
        characters, frames = [], (start, start)
        for character, own in zip(text, _match(text, spelled), strict=True):
            edges = [frame for index in own for frame in tokens[index][1:3]]
            frames = (min(edges), max(edges)) if own else (frames[1], frames[1])
            characters.append(Character(character, *frames, own))
        result.append(characters)
    return result
