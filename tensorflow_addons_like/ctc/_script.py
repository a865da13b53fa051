"""A text to align, with the cues that it came in and the parts that may be silent."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self

from tensorflow_addons_like.ctc import _text

_OPENER_OF = dict(zip(")]}>）］】〕｝", "([{<（［【〔｛", strict=True))
_BRACKET = re.compile(f"[{re.escape(''.join([*_OPENER_OF, *_OPENER_OF.values()]))}]")
# In characters. Brackets that are further apart are likely two stray ones.
_LONGEST_NOTE = 300
_NAME_WORDS = 4
_BEFORE_COLON = re.compile(
    r"^[^\S\n]*+((?:[\[(][\d:.]{4,12}[\])])?+[^\n:：]{1,80}+(?:：|:(?![!-~])))",
    flags=re.MULTILINE,
)
_NAME = re.compile(r"""[\W_]*+([^\W\d_][^,;!?"“”，。！？、]*)""")


class Cue(NamedTuple):
    """As its file has it."""

    text: str  # With its tags.
    line: int  # Of the file, from 1.
    identifier: str = ""
    start: int = 0  # In milliseconds.
    end: int = 0
    settings: str = ""
    before: str = ""  # WebVTT's header and other blocks, each with its blank line.


class Script(str):
    """What may be spoken, with a line feed after each line.

    Attributes:
        cues: Empty for prose.
        cue_starts: The offset at which each cue's text begins.
        markup: "srt" or "vtt" if the cues' texts have that format's tags, or else "".
        after: The blocks that follow WebVTT's last cue.
    """

    cues: tuple[Cue, ...]
    cue_starts: tuple[int, ...]
    markup: str
    after: str

    def __new__(
        cls,
        text: str,
        cues: tuple[Cue, ...] = (),
        cue_starts: tuple[int, ...] = (),
        markup: str = "",
        after: str = "",
    ) -> Self:
        self = super().__new__(cls, text)
        self.cues, self.cue_starts = tuple(Cue(*cue) for cue in cues), cue_starts
        self.markup, self.after = markup, after
        return self

    def state(self) -> tuple[Any, ...]:
        """The constructor's arguments, of built-in types alone."""
        cues = tuple(map(tuple, self.cues))
        return str(self), cues, self.cue_starts, self.markup, self.after

    def __reduce__(self) -> tuple[Any, ...]:
        return Script, self.state()


def _bracketed(text: str) -> list[tuple[int, int]]:
    """The outermost pairs of brackets."""
    pairs: list[tuple[int, int]] = []
    opened: dict[str, list[int]] = {opener: [] for opener in _OPENER_OF.values()}
    for bracket in _BRACKET.finditer(text):
        if bracket[0] in opened:
            opened[bracket[0]].append(bracket.start())
        elif waiting := opened[_OPENER_OF[bracket[0]]]:
            begin, end = waiting.pop(), bracket.end()
            if end - begin <= _LONGEST_NOTE:
                while pairs and pairs[-1][1] >= begin:
                    begin = min(begin, pairs.pop()[0])
                pairs.append((begin, end))
    return pairs


def _reach(outside: str, inside: str) -> int:
    """How far a note's edge must move outwards to be that of a word.

    Both texts lead away from the edge.
    """
    attached = "".join(itertools.takewhile(lambda c: not c.isspace(), outside))
    letter = next(filter(str.isalnum, attached), None)
    if letter is None:
        return len(attached)
    if _text.is_unspaced(letter):
        return 0
    return len("".join(inside.split(None, 1)[1:])) - len(inside)  # As in "friend(s)".


def _notes(text: str) -> Iterator[tuple[int, int]]:
    pairs, done = _bracketed(text), 0
    for (begin, end), (limit, _) in itertools.pairwise([*pairs, (len(text), 0)]):
        inside = text[begin:end]
        first = begin - _reach(text[done:begin][::-1], inside)
        done = max(end, last := end + _reach(text[end:limit], inside[::-1]))
        if first < last:
            yield first, last


def _is_name(head: str) -> bool:
    """`head` is what stands before a line's first colon."""
    for begin, end in reversed(_bracketed(head)):  # As in "ANNA (on the phone):".
        head = f"{head[:begin]} {head[end:]}"
    if not (name := _NAME.fullmatch(head)):
        return False
    first, *others = name[1].split()
    if first.islower():
        return all(map(str.isdigit, others))
    return len(others) < _NAME_WORDS


def asides(text: str) -> list[tuple[int, int, bool]]:
    """Finds notes in brackets, and speakers' names at the starts of lines.

    Returns:
        Each one's begin and end, and whether it is a name. They are in order, do not
        overlap, and hold whole words.
    """
    heads = (x for x in _BEFORE_COLON.finditer(text) if _is_name(x[1][:-1]))
    found = [(*head.span(1), True) for head in heads]
    found += [(begin, end, False) for begin, end in _notes(text)]
    merged: list[tuple[int, int, bool]] = []
    for begin, end, is_name in sorted(found, key=lambda x: (x[0], -x[1])):
        if merged and begin < merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], end), merged[-1][2]
        else:
            merged.append((begin, end, is_name))
    return merged


class Place(NamedTuple):
    """Where a word stands in its script."""

    offset: int
    is_aside: bool = False
    opens_name: bool = False
    opens_line: bool = False


def places(script: str, words: Iterable[str]) -> list[Place]:
    """`words` are in order, and have all the script's characters but white space."""
    found: list[Place] = []
    at = 0
    waiting = asides(script)[::-1]
    for word in words:
        offset = max(script.find(word, at), at)
        while waiting and waiting[-1][1] <= offset:
            waiting.pop()
        begin, _, is_name = waiting[-1] if waiting else (len(script), 0, False)
        opens_line = not found or "\n" in script[at:offset]
        opens_name = is_name and at <= begin <= offset
        found.append(Place(offset, begin <= offset, opens_name, opens_line))
        at = offset + len(word)
    return found
