"""A lattice's arcs, and the search for its best paths."""

import heapq
import itertools
import math
import struct
import types
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

# Text, start, end and confidence.
Word = tuple[str, int, int, float]

_TOKEN = struct.Struct("<iiif")  # Label, start, end and confidence.
_SCORES = ("score", "acoustic_score", "lm_score", "hotword_score")


class Arc(NamedTuple):
    """Nearly always one word. Along a path, the scores add up to its text's."""

    source: int
    target: int
    lead: str  # What is written between it and the arc before.
    text: str
    words: tuple[Word, ...]
    tokens: bytes
    score: float
    acoustic_score: float
    lm_score: float
    hotword_score: float
    probability: float  # Of taking it, for a path that is at its source.
    discards: tuple[tuple[int, float], ...]  # Those that its words have paid for.


class Contents(NamedTuple):
    """Plain data, so that a pickle holds no model."""

    arcs: list[tuple[Any, ...]]
    labels: list[str]
    lm_weight: float
    word_bonus: float
    spellings: list[bytes]  # What each label writes.
    joiner: str


Path = list[Arc]


def text_of(path: Sequence[Arc], before: str = "") -> str:
    """The path's text, joined to what comes before."""
    parts = [before] if before else []
    for arc in path:
        if arc.text:
            parts.append(arc.lead + arc.text if parts else arc.text)
    return "".join(parts)


def source_of(path: Path, contents: Contents, score: float | None = None) -> Any:
    """What a `Hypothesis` is made from."""
    tokens = list(_TOKEN.iter_unpack(b"".join(arc.tokens for arc in path)))
    fields = {name: math.fsum(getattr(arc, name) for arc in path) for name in _SCORES}
    spellings = contents.spellings
    words = [word for arc in path for word in arc.words]
    discards = {frame: left for arc in path for frame, left in arc.discards}
    return types.SimpleNamespace(
        text=text_of(path),
        labels=[token[0] for token in tokens],
        tokens=[(contents.labels[label], *rest) for label, *rest in tokens],
        words=words,
        spellings=[spellings[token[0]] for token in tokens],
        joiner=contents.joiner,
        discards=list(discards.items()),
        **(fields if score is None else fields | {"score": score}),
    )


class WordGraph:
    """Paths lead from node 0 to `end` through rising nodes, and every arc is on one.

    Attributes:
        leaving: Each node's arcs.
        through: The probability that a path goes through each node.
    """

    def __init__(self, arcs: list[Arc]) -> None:
        self.arcs = arcs
        self.end = arcs[-1].target if arcs else 0
        self.leaving: list[list[Arc]] = [[] for _ in range(self.end + 1)]
        self.through = [1.0] + [0.0] * self.end
        for arc in arcs:
            self.leaving[arc.source].append(arc)
            self.through[arc.target] += self.through[arc.source] * arc.probability

    def _regrets(self, first: int, last: int) -> dict[int, list[tuple[float, Arc]]]:
        """For each node, its arcs towards `last` with what each loses to the best."""
        to_last = {last: 0.0}
        regrets: dict[int, list[tuple[float, Arc]]] = {last: []}
        for node in range(last - 1, first - 1, -1):
            onward = [
                (arc.score + to_last[arc.target], arc)
                for arc in self.leaving[node]
                if arc.target in to_last
            ]
            if onward:
                best = to_last[node] = max(score for score, _ in onward)
                regrets[node] = [(best - score, arc) for score, arc in onward]
        return regrets

    def best_paths(
        self, count: int, first: int = 0, last: int | None = None
    ) -> list[Path]:
        """The best path of up to `count` texts from node to node, best first."""
        paths: dict[str, Path] = {}
        for path in self._search(first, self.end if last is None else last, count):
            paths.setdefault(text_of(path), path)
            if len(paths) == count:
                break
        return list(paths.values())

    def _search(self, first: int, last: int, count: int) -> Iterator[Path]:
        """A best-first search over texts, each with all the nodes that it leads to.

        So a text that has many paths is followed only once.
        """
        regrets = self._regrets(first, last)
        # Each entry leads to a text, so few are needed. The spare ones are for
        # texts that come again, divided otherwise into arcs.
        room = 2 * count + 16
        # Of equals the newest goes first, or ties would be searched in breadth.
        newest = itertools.count(0, -1)
        # An entry maps nodes to their regrets and trails: (last arc, trail before).
        heap: list[tuple[float, int, dict[int, tuple[float, Any]]]] = [
            (0.0, next(newest), {first: (0.0, None)})
        ]
        # Nor is a node with more regret than all of those. Where labels are often
        # dropped or added, one text would reach ever more such nodes.
        most = math.inf
        while heap:
            reached = heapq.heappop(heap)[2]
            if last in reached:
                path, trail = [], reached[last][1]
                while trail:
                    arc, trail = trail
                    path.append(arc)
                yield path[::-1]
                continue
            branches: dict[tuple[str, str, bool], dict[int, tuple[float, Any]]] = {}
            for node, (regret, trail) in reached.items():
                for more, arc in regrets[node]:
                    if regret + more > most:
                        continue
                    key = arc.lead, arc.text, arc.target == last
                    nodes = branches.setdefault(key, {})
                    if arc.target not in nodes or regret + more < nodes[arc.target][0]:
                        nodes[arc.target] = regret + more, (arc, trail)
            for nodes in branches.values():
                least = min(regret for regret, _ in nodes.values())
                heapq.heappush(heap, (least, next(newest), nodes))
            if len(heap) > 2 * room:
                heap = heapq.nsmallest(room, heap)
                most = heap[-1][0]
