"""Compiles a regular expression to the automaton that the core walks.

`re` itself parses the expression and says which characters each class holds, so
the syntax and its meaning are Python's. The automata libraries for Python have
dialects of their own, no size limit, and take minutes over a long alternation.
"""

import bisect
import functools
import itertools
import re
import sys
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

import numpy as np

from tensorflow_addons_like.ctc import _native

# An operation of `re`, with its argument.
Item = tuple[Any, Any]
# Tuples of numbers, unlike lists and sets, are small and cost the garbage collector
# nothing, which a long alternation would keep busy for a quarter of the time.
_Nodes = tuple[int, ...]
_State = tuple[bool, tuple[tuple[int, int], ...]]
# The items that read one character, and those that only test a position.
_ATOMS = frozenset(("LITERAL", "NOT_LITERAL", "ANY", "IN"))
_STARTS = frozenset(("AT_BEGINNING", "AT_BEGINNING_STRING"))
_ENDS = frozenset(("AT_END", "AT_END_STRING"))
_UNSUPPORTED = {
    "ASSERT": "look-around",
    "ASSERT_NOT": "look-around",
    "FAILURE": "look-around",
    "AT_BOUNDARY": r"\b, a kind of look-around",
    "AT_NON_BOUNDARY": r"\B, a kind of look-around",
    "GROUPREF": "a back-reference",
    "GROUPREF_EXISTS": "a condition, a kind of back-reference",
    "ATOMIC_GROUP": "an atomic group",
    "POSSESSIVE_REPEAT": "a possessive repeat",
}
_FLAG_LETTERS = {re.ASCII: "a", re.I: "i", re.M: "m", re.S: "s", re.X: "x"}
_CHARSET_FLAGS = int(re.ASCII | re.UNICODE)
_IGNORECASE, _MULTILINE = int(re.IGNORECASE), int(re.MULTILINE)
# \b at either end, where whatever is found has a boundary anyway.
_FIRST_BOUNDARY = re.compile(r"\A((?:\(\?[a-z]+\))*)\\b")
_LAST_BOUNDARY = re.compile(r"(?<!\\)((?:\\\\)*)\\b\Z")

_MAX_STEPS = 3_000_000
# States that far outnumber the nodes grow exponentially, so that is refused early.
_SPARE_STATES = 20_000

# A node reads the atom of its index, unless it is of one of these kinds.
_FORK, AT_START, AT_END, MATCH = -1, -2, -3, -4


class _PatternError(Exception):
    """Its text goes on from "the pattern ..."."""


def _too_large(limit: str) -> _PatternError:
    return _PatternError(
        f"needs an automaton past the size limit of {limit}; use smaller counts, or "
        "fewer repeats that can read the same characters"
    )


@functools.cache
def _all_characters() -> str:
    codes = np.arange(sys.maxunicode + 1, dtype="<u4")
    return codes.tobytes().decode("utf-32-le", "surrogatepass")


def spans(atom: Item, flags: int, alphabet: str) -> list[tuple[int, int]]:
    """The stretches of the sorted `alphabet` that the atom matches."""
    if atom[0].name == "LITERAL" and not flags & _IGNORECASE:
        at = bisect.bisect_left(alphabet, chr(atom[1]))
        return [(at, at + 1)] if alphabet[at : at + 1] == chr(atom[1]) else []
    state = _parser.State()
    state.flags = flags
    once = _parser.SubPattern(state, [atom])
    run = _parser.SubPattern(
        state, [(_parser.MAX_REPEAT, (1, _parser.MAXREPEAT, once))]
    )
    return [match.span() for match in _compiler.compile(run).finditer(alphabet)]


def _show(atom: Item) -> str:
    """Writes the atom again, for a message."""
    kind, value = atom[0].name, atom[1]
    if kind == "LITERAL":
        return chr(value)
    if kind == "RANGE":
        return f"{chr(value[0])}-{chr(value[1])}"
    if kind == "CATEGORY":
        escapes = _parser.CATEGORIES.items()
        return str(next(name for name, (_, items) in escapes if items == [atom]))
    if kind == "IN":
        return f"[{''.join(map(_show, value))}]"
    return {"ANY": ".", "NEGATE": "^"}.get(kind) or f"[^{chr(value)}]"


class Graph:
    """Thompson's construction: `a(b|c)` is the nodes a -> fork -> b or c -> match.

    Attributes:
        names: The number of each named group.
    """

    def __init__(self, source: str, budget: float = _MAX_STEPS) -> None:
        self._budget = budget
        self._atoms: dict[tuple[Item, int], int] = {}
        self._kinds = [MATCH]
        self._successors: list[_Nodes] = [()]
        parsed = _parser.parse(source)
        self._start = self._sequence(parsed, parsed.state.flags, then=0)
        self.names: dict[str, int] = parsed.state.groupdict

    def _spend(self, steps: int) -> None:
        self._budget -= steps
        if self._budget < 0:
            raise _too_large(f"{_MAX_STEPS:,} steps to compile")

    def _node(self, kind: int, *successors: int) -> int:
        self._spend(1)
        self._kinds.append(kind)
        self._successors.append(successors)
        return len(self._kinds) - 1

    def _sequence(self, items: Any, flags: int, then: int) -> int:
        """Returns the node from which the items lead to `then`."""
        for item in reversed(items.data):
            then = self._item(item, flags, then)
        return then

    def _item(self, item: Item, flags: int, then: int) -> int:
        operation, value = item
        kind = value.name if operation.name == "AT" else operation.name
        if kind in _ATOMS:
            atom = (operation, tuple(value)) if kind == "IN" else item
            index = self._atoms.setdefault((atom, flags), len(self._atoms))
            return self._node(index, then)
        if kind == "BRANCH":
            branches = [self._sequence(branch, flags, then) for branch in value[1]]
            return self._node(_FORK, *branches)
        if kind == "SUBPATTERN":
            _, added, removed, items = value
            if added & _CHARSET_FLAGS:
                flags &= ~_CHARSET_FLAGS
            return self._sequence(items, (flags | added) & ~removed, then)
        if kind in ("MAX_REPEAT", "MIN_REPEAT"):
            return self._repeat(value, flags, then, is_lazy=kind == "MIN_REPEAT")
        if kind in _STARTS or kind in _ENDS:
            if flags & _MULTILINE and not kind.endswith("STRING"):
                raise _PatternError("has ^ or $ under (?m), which is not supported")
            return self._node(AT_START if kind in _STARTS else AT_END, then)
        name = _UNSUPPORTED.get(kind, kind)
        raise _PatternError(f"has {name}, which is not supported")

    def _repeat(
        self, repeat: tuple[int, int, Any], flags: int, then: int, is_lazy: bool
    ) -> int:
        least, most, items = repeat
        if most == _parser.MAXREPEAT:
            first = self._node(_FORK)
            self._optional(first, items, flags, first, then, is_lazy)
        else:
            first = then
            for _ in range(most - least):
                again, first = first, self._node(_FORK)
                self._optional(first, items, flags, again, then, is_lazy)
        self._spend(least)
        for _ in range(least):
            first = self._sequence(items, flags, first)
        return first

    def _optional(
        self, fork: int, items: Any, flags: int, again: int, then: int, is_lazy: bool
    ) -> None:
        """Lets the fork lead to `then`, or through the items to `again`."""
        self._successors[fork] = then, self._sequence(items, flags, again)


class _Compilation(Graph):
    """The subset construction: `a(b|c)` has the states {a}, {b, c} and {match}.

    Every step counts towards the size limit.
    """

    def __init__(self, source: str, alphabet: str) -> None:
        super().__init__(source)
        self._alphabet = alphabet
        self._split_alphabet()

    def _split_alphabet(self) -> None:
        """Gives one class to the characters that no atom tells apart."""
        read = [spans(atom, flags, self._alphabet) for atom, flags in self._atoms]
        edges = {0, *itertools.chain.from_iterable(itertools.chain(*read))}
        starts = sorted(edges - {len(self._alphabet)})
        readers: list[list[int]] = [[] for _ in starts]
        for atom, stretches in enumerate(read):
            for begin, end in stretches:
                first, last = (bisect.bisect_left(starts, at) for at in (begin, end))
                self._spend(last - first)
                for atoms in readers[first:last]:
                    atoms.append(atom)
        classes: dict[tuple[int, ...], int] = {}
        self.ranges = [
            (ord(self._alphabet[at]), classes.setdefault(tuple(atoms), len(classes)))
            for at, atoms in zip(starts, readers, strict=True)
        ]
        self._classes: list[list[int]] = [[] for _ in read]
        for shared, index in classes.items():
            for atom in shared:
                self._classes[atom].append(index)

    def has_anchors(self) -> bool:
        return AT_START in self._kinds or AT_END in self._kinds

    def unspelled(self) -> list[str]:
        """The atoms that match none of the alphabet, in the pattern's order."""
        pairs = zip(self._atoms, self._classes, strict=True)
        return [_show(atom) for (atom, _), classes in pairs if not classes][::-1]

    def _closure(self, nodes: list[int], at_start: bool) -> _Nodes:
        """The nodes that read next or that match, in order. They are a state."""
        if len(nodes) == 1 and self._kinds[nodes[0]] >= 0:  # As in a list of codes.
            return tuple(nodes)
        found = set()
        waiting = [(node, False) for node in nodes]
        seen = set(waiting)
        while waiting:
            node, at_end = waiting.pop()
            kind = self._kinds[node]
            if kind == MATCH or (kind >= 0 and not at_end):
                found.add(node)
            elif kind < 0 and (at_start or kind != AT_START):
                for successor in self._successors[node]:
                    step = (successor, at_end or kind == AT_END)
                    if step not in seen:
                        seen.add(step)
                        waiting.append(step)
        self._spend(len(seen))
        return tuple(sorted(found))

    def states(self) -> list[_State]:
        """For each state, whether it matches, and its arcs: a class and a state."""
        subsets = [self._closure([self._start], at_start=True)]
        numbers = {subsets[0]: 0}
        states = []
        for subset in subsets:  # It grows meanwhile.
            reached: dict[int, list[int]] = {}
            matches = subset[:1] == (0,)
            for node in subset[matches:]:
                classes = self._classes[self._kinds[node]]
                self._spend(len(classes))
                for index in classes:
                    reached.setdefault(index, []).extend(self._successors[node])
            arcs = []
            for index in sorted(reached):
                target = self._closure(reached[index], at_start=False)
                if numbers.setdefault(target, len(subsets)) == len(subsets):
                    subsets.append(target)
                arcs.append((index, numbers[target]))
            if len(subsets) > len(self._kinds) + _SPARE_STATES:
                raise _too_large(f"{_SPARE_STATES:,} more states than it has parts")
            states.append((matches, tuple(arcs)))
        return states


def source_of(pattern: re.Pattern[str]) -> str:
    """The expression, with the flags that it was compiled with."""
    added = pattern.flags & ~re.compile(pattern.pattern).flags
    letters = "".join(name for flag, name in _FLAG_LETTERS.items() if added & flag)
    return f"(?{letters}){pattern.pattern}" if letters else pattern.pattern


def compile_for(labels: _native.Labels, source: str) -> _native.Regex:
    """Only the characters that the labels can write are told apart."""
    return _compile(source, _native.characters_of(labels), is_whole=True)


def compile_to_find(
    labels: _native.Labels, source: str, more: str
) -> tuple[_native.Regex, bool, bool]:
    """For a part of a text, which may also have the characters of `more`.

    Also says whether a match must begin a word, and whether it must end one.
    """
    if (alphabet := _native.characters_of(labels)) is not None:
        alphabet = "".join(sorted({*alphabet, *more}))
    source, begins = _FIRST_BOUNDARY.subn(r"\1", source)
    source, ends = _LAST_BOUNDARY.subn(r"\1", source)
    return _compile(source, alphabet, is_whole=False), bool(begins), bool(ends)


def _compile(source: str, alphabet: str | None, is_whole: bool) -> _native.Regex:
    try:
        compilation = _Compilation(
            source, _all_characters() if alphabet is None else alphabet
        )
        if not is_whole and compilation.has_anchors():
            raise _PatternError("has ^ or $, but find looks for it anywhere in a text")
        states = compilation.states()
    except _PatternError as error:
        raise ValueError(f"the pattern {error}") from None
    except (re.error, OverflowError) as error:
        raise ValueError(f"the pattern is no regular expression: {error}") from None
    except RecursionError:
        raise ValueError("the pattern's groups are nested too deeply") from None
    unspelled = list(dict.fromkeys(compilation.unspelled()))
    shown = ", ".join(map(repr, unspelled[:5])) + ", ..." * (len(unspelled) > 5)
    return _native.Regex(source, shown, compilation.ranges, states)
