"""Finds a pattern's named groups in a text that matches it, in linear time.

`re` backtracks, so `(?P<a>(x+)+y)|x*` takes it hours on 40 letters that the core's
automaton accepts at once. This follows all the ways together, in the order in which
`re` would try them, and so gives the same groups. It is Pike's construction.
"""

import functools
import math
from typing import Any

from tensorflow_addons_like.ctc import _pattern

# More kinds of node. One notes where a group begins or ends. The others stand around
# each optional round of a repeat, since `re` leaves a repeat after an empty round.
_MARK, _ENTER, _LEAVE = -5, -6, -7

# The newest mark and its position, and then those before. Ways share their past.
_Marks = tuple[int, int, "_Marks"] | None


class _Matcher(_pattern.Graph):
    """A fork's successors are in the order of preference."""

    def __init__(self, source: str) -> None:
        self._marks: dict[int, int] = {}
        self._reads: dict[tuple[int, str], bool] = {}
        # The pattern has passed the size limit, with a third of these nodes or more.
        super().__init__(source, budget=math.inf)
        self._atom_list = list(self._atoms)

    def _mark(self, mark: int, then: int) -> int:
        node = self._node(_MARK, then)
        self._marks[node] = mark
        return node

    def _item(self, item: _pattern.Item, flags: int, then: int) -> int:
        operation, value = item
        if operation.name == "SUBPATTERN" and value[0] is not None:
            inside = super()._item(item, flags, self._mark(2 * value[0] + 1, then))
            return self._mark(2 * value[0], inside)
        return super()._item(item, flags, then)

    def _optional(
        self, fork: int, items: Any, flags: int, again: int, then: int, is_lazy: bool
    ) -> None:
        inside = self._sequence(items, flags, self._node(_LEAVE, again, then))
        enter = self._node(_ENTER, inside)
        self._successors[fork] = (then, enter) if is_lazy else (enter, then)

    def _can_read(self, atom: int, character: str) -> bool:
        if (key := (atom, character)) not in self._reads:
            self._reads[key] = bool(_pattern.spans(*self._atom_list[atom], character))
        return self._reads[key]

    def find(self, text: str) -> dict[str, tuple[int, int]]:
        ways: list[tuple[int, _Marks]] = [(self._start, None)]
        for at in range(len(text) + 1):
            # Each has the number of rounds that are open and still empty.
            waiting = [(node, 0, marks) for node, marks in reversed(ways)]
            seen, ways = set(), []
            while waiting:
                node, empty, marks = waiting.pop()
                if (node, empty) in seen:
                    continue
                seen.add((node, empty))
                kind, onward = self._kinds[node], self._successors[node]
                if kind >= 0:
                    if at < len(text) and self._can_read(kind, text[at]):
                        ways.append((onward[0], marks))
                    continue
                if kind == _pattern.MATCH and at == len(text):
                    return self._named(marks)
                if kind == _MARK:
                    marks = self._marks[node], at, marks
                elif kind == _ENTER:
                    empty += 1
                elif kind == _LEAVE:
                    onward, empty = (
                        (onward[1:], empty - 1) if empty else (onward[:1], 0)
                    )
                elif (kind == _pattern.AT_START and at > 0) or (
                    kind == _pattern.AT_END and at < len(text)
                ):
                    continue
                waiting += [(other, empty, marks) for other in reversed(onward)]
        return {}

    def _named(self, marks: _Marks) -> dict[str, tuple[int, int]]:
        last: dict[int, int] = {}
        while marks:
            mark, at, marks = marks
            last.setdefault(mark, at)
        return {
            name: (last[2 * group], last[2 * group + 1])
            for name, group in self.names.items()
            if 2 * group in last
        }


_matcher_for = functools.lru_cache(16)(_Matcher)


def find(source: str, text: str) -> dict[str, tuple[int, int]]:
    """Where each named group that takes part begins and ends in the whole match."""
    return _matcher_for(source).find(text)
