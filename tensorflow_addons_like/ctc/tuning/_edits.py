"""A text beside its reference, and the fewest edits between them."""

import collections
import dataclasses
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tensorflow_addons_like.ctc import _text
from tensorflow_addons_like.ctc.tuning._hotword_counts import Count

# A kind ("replace", "delete" or "insert"), and its place on either side.
Edit = tuple[str, int, int]
# What was said and what was written. One is empty in a deletion or an insertion.
Step = tuple[str, str]


@dataclasses.dataclass(frozen=True)
class Errors:
    """The fewest edits that turn references into texts, in words or in characters."""

    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0
    length: int = 0  # Of the references.

    @property
    def edits(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def rate(self) -> float:
        """0.05 is 5%. Any edit to empty references makes it infinite."""
        if not self.length:
            return math.inf if self.edits else 0.0
        return self.edits / self.length

    def __add__(self, other: "Errors") -> "Errors":
        return Errors(
            self.substitutions + other.substitutions,
            self.deletions + other.deletions,
            self.insertions + other.insertions,
            self.length + other.length,
        )


class Pair(NamedTuple):
    """One item, with both texts as they are compared."""

    id: str | None  # None in a list.
    reference: str
    text: str
    is_folded: bool
    hotwords: Sequence[Count] | None = None

    def words(self) -> tuple[Sequence[str], Sequence[str]]:
        return self.reference.split(), self.text.split()

    def characters(self) -> tuple[Sequence[str], Sequence[str]]:
        # The spaces of a segmented reference are an annotator's.
        if self.is_folded and _text.is_segmented(self.reference):
            return _text.unsegmented(self.reference), _text.unsegmented(self.text)
        return self.reference, self.text


def _between(reference: Sequence[str], text: Sequence[str]) -> list[Edit]:
    from rapidfuzz.distance import Levenshtein

    # The hint makes an hour's text take a fraction of the time.
    edits = Levenshtein.editops(reference, text, score_hint=len(reference) // 16)
    return edits.as_list()  # type: ignore[return-value]


def count(reference: Sequence[str], text: Sequence[str]) -> Errors:
    kinds = collections.Counter(edit[0] for edit in _between(reference, text))
    return Errors(kinds["replace"], kinds["delete"], kinds["insert"], len(reference))


def steps(reference: Sequence[str], text: Sequence[str]) -> Iterator[Step]:
    """Goes through both sides, by the same edits as the error rates count."""
    done = 0
    for kind, said, written in _between(reference, text):
        yield from ((unit, unit) for unit in reference[done:said])
        yield (
            "" if kind == "insert" else reference[said],
            "" if kind == "delete" else text[written],
        )
        done = said + (kind != "insert")
    yield from ((unit, unit) for unit in reference[done:])
