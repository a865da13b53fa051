"""What a lattice's paths say in the place of each word of one text.

Every word of every path belongs to the place that holds its middle. So each path
says one thing in each place, which may be nothing or several words.
"""

import bisect
import collections
import heapq
import itertools
import math
from collections.abc import Iterator, Sequence

from tensorflow_addons_like.ctc._results import Span
from tensorflow_addons_like.ctc.lattice._word_graph import Arc, Word, WordGraph

_LEAST_PROBABILITY = 1e-9
# Of the texts that are followed from a node. A place may cover a long noise.
_MOST_TEXTS = 1000


class Places:
    """Divides the time among `words`, halfway through each pause."""

    def __init__(self, graph: WordGraph, words: Sequence[Span]) -> None:
        self._graph = graph
        self._words = words
        # In half frames.
        self._borders = [a.end + b.start for a, b in itertools.pairwise(words)]
        self._borders.sort()
        # Words from one label have the same frames, and only their texts part them.
        self._exact = {word[:3]: place for place, word in enumerate(words)}

    def _place_of(self, word: Word) -> int:
        place = self._exact.get(word[:3])
        if place is None:
            return bisect.bisect_left(self._borders, word[1] + word[2])
        return place

    def shares(self) -> dict[tuple[int, str], float]:
        """The probability of each word in each place."""
        shares: dict[tuple[int, str], float] = collections.defaultdict(float)
        for arc in self._graph.arcs:
            probability = self._graph.through[arc.source] * arc.probability
            for word in arc.words:
                shares[self._place_of(word), word[0]] += probability
        return shares

    def weigh(self, word: Word, shares: dict[tuple[int, str], float]) -> Word:
        """Gives the geometric mean of its confidence and its share."""
        share = min(shares.get((self._place_of(word), word[0]), 1.0), 1.0)
        return *word[:3], math.sqrt(word[3] * share)

    def _pieces(self, arc: Arc) -> Iterator[tuple[int, str, Word]]:
        """Each word of the arc, with its place and what is written before it."""
        end = 0
        for word in arc.words:
            start = max(arc.text.find(word[0], end), end)
            yield self._place_of(word), arc.text[end:start] if end else arc.lead, word
            end = start + len(word[0])

    def alternatives(self) -> list[list[Span]]:
        if not self._words:
            return []
        found = [_Tally() for _ in self._words]
        # For each node, what the paths that reach it have said in their last place.
        arriving: dict[int, _Tally] = collections.defaultdict(_Tally)
        arriving[0].add(-1, "", 0, 0, 1.0)
        for node, arcs in enumerate(self._graph.leaving):
            said = arriving.pop(node, _Tally()).likeliest(_MOST_TEXTS)
            # Most arcs begin a new place, and then what was said before is all one.
            going_on = dict.fromkeys((place for place, *_ in said), 0.0)
            for arc in arcs:
                pieces = list(self._pieces(arc))
                open_texts = [
                    (place, text, start, end, probability * arc.probability)
                    for place, text, start, end, probability in said
                    if not pieces or place >= pieces[0][0]
                ]
                for place in {text[0] for text in open_texts}:
                    going_on[place] += arc.probability
                fresh = self._graph.through[node] * arc.probability
                if pieces:
                    fresh -= sum(text[-1] for text in open_texts)
                    open_texts.append((-1, "", 0, 0, fresh))
                for place, text, start, end, probability in open_texts:
                    if probability < _LEAST_PROBABILITY**2:
                        continue
                    for next_place, lead, word in pieces:
                        if next_place <= place:
                            text, end = text + lead + word[0], word[2]
                            continue
                        if place >= 0:
                            found[place].add(place, text, start, end, probability)
                        place, (text, start, end) = next_place, word[:3]
                    arriving[arc.target].add(place, text, start, end, probability)
            for place, text, start, end, probability in said:
                if place >= 0:
                    ending = probability * (1 - going_on[place])
                    found[place].add(place, text, start, end, ending)
        return list(map(self._listed, self._words, found))

    def _listed(self, word: Span, tally: "_Tally") -> list[Span]:
        spans = [
            Span(text, start, end, min(probability, 1.0))
            for _, text, start, end, probability in tally.likeliest(None)
        ]
        nothing = 1 - math.fsum(span.confidence for span in spans)
        spans.append(Span("", word.start, word.end, nothing))
        return sorted(
            (
                span._replace(start=word.start, end=word.end) if is_own else span
                for span in spans
                if (is_own := span.text == word.text)
                or span.confidence >= _LEAST_PROBABILITY
            ),
            key=lambda span: (-span.confidence, span.text != word.text),
        )


class _Tally:
    """Sums the probabilities of texts in places, and keeps their likeliest times."""

    def __init__(self) -> None:
        self._sums: dict[tuple[int, str], float] = {}
        self._times: dict[tuple[int, str], tuple[float, int, int]] = {}

    def add(
        self, place: int, text: str, start: int, end: int, probability: float
    ) -> None:
        key = place, text
        self._sums[key] = self._sums.get(key, 0.0) + probability
        times = probability, start, end
        self._times[key] = max(self._times.get(key, times), times)

    def likeliest(self, count: int | None) -> list[tuple[int, str, int, int, float]]:
        keys = list(self._sums)
        if count is not None and len(keys) > count:
            keys = heapq.nlargest(count, keys, key=self._sums.__getitem__)
        return [(*key, *self._times[key][1:], self._sums[key]) for key in keys]
