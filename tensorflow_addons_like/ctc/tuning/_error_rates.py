"""Word and character error rates."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

from tensorflow_addons_like.ctc import _folding, _hotword
from tensorflow_addons_like.ctc._hotword import Hotwords
from tensorflow_addons_like.ctc._results import Hypothesis
from tensorflow_addons_like.ctc.tuning import (
    _edits,
    _error_report,
    _hotword_counts,
    _readings,
)
from tensorflow_addons_like.ctc.tuning._edits import Errors, Pair

Texts = str | Hypothesis | Iterable[str | Hypothesis] | Mapping[Any, str | Hypothesis]
_NONE = Errors()


@dataclasses.dataclass(frozen=True)
class ErrorRates:
    """What `error_rates` returns. Those of several calls add up with `+`."""

    # The texts are no field, so that rates compare, print and unpack as two counts.
    # They are a Pair, or a tuple of such parts: a sum then copies nothing.
    __slots__ = ("__dict__", "__weakref__", "_texts")
    if TYPE_CHECKING:
        _texts: ClassVar[tuple[Any, ...]]

    words: Errors = _NONE
    characters: Errors = _NONE

    def __post_init__(self) -> None:
        self._keep(())

    def _keep(self, texts: tuple[Any, ...]) -> Self:
        object.__setattr__(self, "_texts", texts)
        return self

    def _pairs(self) -> list[Pair]:
        pairs, parts = [], [self._texts]
        while parts:
            if isinstance(part := parts.pop(), Pair):
                pairs.append(part)
            else:
                parts += reversed(part)
        return pairs

    def __add__(self, other: "ErrorRates") -> "ErrorRates":
        total = ErrorRates(self.words + other.words, self.characters + other.characters)
        both = self._texts, other._texts
        return total._keep(both if all(both) else both[0] or both[1])

    def report(self) -> str:
        """Shows what went wrong, as lines of text for a terminal or a file.

        It has the rates, each hotword's hits, misses and false alarms, the commonest
        confusions, and each text aligned with its reference, the worst first. Texts
        are aligned by words, or by characters if their script has no spaces.
        """
        return _error_report.write(self.words, self.characters, self._pairs())

    def __getstate__(self) -> dict[str, Any]:
        # Plain tuples, so that a pickle names no private class.
        return vars(self) | {"texts": list(map(tuple, self._pairs()))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(words=state["words"], characters=state["characters"])
        self._keep(tuple(map(Pair._make, state.get("texts", ()))))


def of_pair(pair: Pair) -> ErrorRates:
    return ErrorRates(
        _edits.count(*pair.words()), _edits.count(*pair.characters())
    )._keep(pair)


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


def _own_hotwords(item_hotwords: Any, ids: list[Any], by_id: bool) -> list[Any]:
    if item_hotwords is None:
        return [None] * len(ids)
    if by_id and isinstance(item_hotwords, Mapping):
        # The mapping of `read_item_hotwords` knows a file's own form of an id.
        match = getattr(item_hotwords, "match", lambda id: id)
        item_hotwords = [item_hotwords.get(match(id)) for id in ids]
    lists = _hotword.item_hotword_lists(item_hotwords)
    if len(lists) != len(ids):
        raise ValueError(f"item_hotwords has {len(lists)} lists for {len(ids)} texts")
    return lists


def error_rates(
    references: Texts,
    texts: Texts,
    *,
    fold_to: _folding.HasLabels | None = None,
    hotwords: Hotwords | _folding.HasLabels | None = None,
    item_hotwords: Iterable[Hotwords | None] | Mapping[Any, Hotwords] | None = None,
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
            Chinese or Thai is segmented do not count as characters. If it has a
            language and no digits, a number counts as the reading that the other
            side has. The report counts its hotwords.
        hotwords: More for the report to count, or a decoder that has them.
        item_hotwords: For each text a list of its own or None, or a mapping from ids.
    """
    compare = None if fold_to is None else _readings.comparer(fold_to)
    counter = _hotword_counts.Counter(fold_to, hotwords)
    items, by_id = (
        with_references(references, texts, "texts"),
        isinstance(texts, Mapping),
    )
    lists = _own_hotwords(item_hotwords, [item[0] for item in items], by_id)
    total = ErrorRates()
    for (id, reference, text), own in zip(items, lists, strict=True):
        sides = reference, _as_text(text, "texts")
        sides = compare(*sides) if compare else sides
        counts = counter.count(*sides, own)
        name = str(id) if by_id else None
        total += of_pair(Pair(name, *sides, fold_to is not None, counts))
    return total
