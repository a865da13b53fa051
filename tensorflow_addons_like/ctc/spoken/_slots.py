"""Slots of alternatives, and the texts that they make."""

from collections.abc import Iterable, Sequence
from typing import Any

from tensorflow_addons_like.ctc import _text

# Alternatives, of which the likeliest is first.
Slot = tuple[str, ...]

CURRENCIES = "$£€¥₹₽₩"
SIGNS = CURRENCIES + "¢%‰&+=@#№°§×±"


def distinct(texts: Iterable[str]) -> Slot:
    return tuple(dict.fromkeys(texts))


def joined(parts: Iterable[str]) -> str:
    """Puts spaces between the parts, except inside a script that has none."""
    pieces: list[str] = []
    for part in filter(None, parts):
        is_tight = not pieces or (
            not part.isascii()
            and _text.is_unspaced(pieces[-1][-1])
            and _text.is_unspaced(part[0])
        )
        pieces.append(part if is_tight else f" {part}")
    return "".join(pieces)


def likeliest(slots: Iterable[Sequence[str]], most: int) -> list[list[str]]:
    """The choices, of one from each slot, that stray least from the first ones."""
    best: list[tuple[int, Any]] = [(0, None)]  # Each choice links to the one before.
    for slot in slots:
        longer = [
            (cost + rank, (said, before))
            for cost, before in best
            for rank, said in enumerate(slot[:most])
        ]
        best = sorted(longer, key=lambda choice: choice[0])[:most]
    return [unlinked(last) for _, last in best]


def unlinked(last: Any) -> list[Any]:
    """Turns ("b", ("a", None)) into ["a", "b"]."""
    texts = []
    while last:
        text, last = last
        texts.append(text)
    return texts[::-1]


def either(*ways: list[Slot]) -> list[Slot]:
    """One slot of a dozen, for ways to say the same thing that share no parts."""
    share = 12 // len(ways)
    return [distinct(joined(x) for way in ways for x in likeliest(way, share))]
