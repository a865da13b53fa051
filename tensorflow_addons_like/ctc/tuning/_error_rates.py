"""Word and character error rates."""

import collections
import dataclasses
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tensorflow_addons_like.ctc import _folding, _text
from tensorflow_addons_like.ctc._results import Hypothesis

Texts = str | Hypothesis | Iterable[str | Hypothesis] | Mapping[Any, str | Hypothesis]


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


@dataclasses.dataclass(frozen=True)
class ErrorRates:
    """What `error_rates` returns. Those of several calls add up with `+`."""

    words: Errors = Errors()
    characters: Errors = Errors()

    def __add__(self, other: "ErrorRates") -> "ErrorRates":
        return ErrorRates(self.words + other.words, self.characters + other.characters)


def _errors(reference: Sequence[str], text: Sequence[str]) -> Errors:
    from rapidfuzz.distance import Levenshtein

    # The hint makes an hour's text take a fraction of the time.
    edits = Levenshtein.editops(reference, text, score_hint=len(reference) // 16)
    kinds = collections.Counter(edit[0] for edit in edits.as_list())
    return Errors(kinds["replace"], kinds["delete"], kinds["insert"], len(reference))


def between(reference: str, text: str, *, folded: bool) -> ErrorRates:
    words = _errors(reference.split(), text.split())
    if folded and _text.is_segmented(reference):  # Its spaces are an annotator's.
        reference, text = _text.unsegmented(reference), _text.unsegmented(text)
    return ErrorRates(words, _errors(reference, text))


def _as_text(value: object, name: str) -> str:
    if isinstance(value, Hypothesis):
        return value.text
    if not isinstance(value, str):
        raise TypeError(f"each of {name} must be a string, not {type(value).__name__}")
    return value


def with_references(
    references: Texts, items: Any, name: str
) -> list[tuple[Any, str, Any]]:
    """Returns each item's id or position, its reference, and the item."""
    if isinstance(references, Mapping) != isinstance(items, Mapping):
        raise TypeError(
            f"references and {name} must both be lists, or both map from the same ids"
        )
    if isinstance(references, Mapping):
        if missing := [id for id in items if id not in references]:
            raise ValueError(f"{name} has the id {missing[0]!r}, but references do not")
        return [
            (id, _as_text(references[id], "references"), item)
            for id, item in items.items()
        ]
    truths, others = (
        [x] if isinstance(x, str | Hypothesis) else list(x) for x in (references, items)
    )
    if len(truths) != len(others):
        raise ValueError(f"there are {len(truths)} references for {len(others)} {name}")
    return [
        (i, _as_text(truths[i], "references"), item) for i, item in enumerate(others)
    ]


def error_rates(
    references: Texts, texts: Texts, *, fold_to: _folding.HasLabels | None = None
) -> ErrorRates:
    """Counts the edits of all the texts, over the length of all their references.

    Texts are compared exactly, with case and punctuation. Words are split at white
    space, and a space counts as a character.

    Args:
        references: What was really said: a list, one string, or a mapping from ids.
        texts: Strings or hypotheses, in the same form. With ids, a reference that
            has no text is left out.
        fold_to: A decoder. Both sides first lose the letter case, punctuation and
            accents that its labels cannot write. Spaces with which a reference in
            Chinese or Thai is segmented do not count as characters.
    """
    fold = str if fold_to is None else _folding.normaliser(fold_to).fold
    total = ErrorRates()
    for _, reference, text in with_references(references, texts, "texts"):
        pair = fold(reference), fold(_as_text(text, "texts"))
        total += between(*pair, folded=fold_to is not None)
    return total
