"""Passes a pronunciation lexicon to the core, and shows it again."""

import functools
import numbers
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from tensorflow_addons_like.ctc import _native

# Each a list of phones, or one string of them. A mapping gives their probabilities.
Pronunciations = (
    Iterable[Sequence[str]] | Mapping[tuple[str, ...], float] | Mapping[str, float]
)
_Listed = list[list[str]] | dict[tuple[str, ...], float]


class Lexicon(Mapping[str, _Listed]):
    """A decoder's lexicon, which another can take without a copy."""

    def __init__(self, core: _native.Lexicon) -> None:
        self.core = core

    @functools.cached_property
    def _words(self) -> dict[str, _Listed]:
        words: dict[str, dict[tuple[str, ...], float]] = {}
        for word, probability, phones in self.core.entries():
            words.setdefault(word, {})[tuple(phones)] = probability
        return {
            word: known if min(known.values()) < 1 else list(map(list, known))
            for word, known in words.items()
        }

    def __getitem__(self, word: str) -> _Listed:
        return self._words[word]

    def __iter__(self) -> Iterator[str]:
        return iter(self._words)

    def __len__(self) -> int:
        return len(self.core)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self._words,)

    def __repr__(self) -> str:
        return f"<lexicon of {len(self):,} words>"


def _weighted(word: str, given: Any) -> Iterator[tuple[Any, float]]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise TypeError(
            f"the lexicon must give {word!r} a list of pronunciations, such as "
            f"[['R', 'EH', 'D']], not a {type(given).__name__}"
        )
    if not isinstance(given, Mapping):
        yield from ((phones, 1.0) for phones in given)
        return
    for phones, probability in given.items():
        if not isinstance(probability, numbers.Real):
            raise TypeError(f"a probability of the lexicon's {word!r} is no number")
        yield phones, float(probability)


def to_core(lexicon: Mapping[str, Pronunciations]) -> _native.Lexicon:
    if isinstance(lexicon, Lexicon):
        return lexicon.core
    numbered: dict[str, int] = {}
    entries = []
    for index, (word, given) in enumerate(lexicon.items()):
        weighted = list(_weighted(word, given))
        # ["R", "EH", "D"] may be one pronunciation, or three of one phone each.
        lone = [x for x, _ in weighted if isinstance(x, str) and " " not in x]
        if len(lone) == len(weighted) > 1 and not isinstance(given, Mapping):
            raise TypeError(
                f"the lexicon must give {word!r} a list of pronunciations, each a "
                f"list of phones: [{lone}]"
            )
        for phones, probability in weighted:
            names = phones.split() if isinstance(phones, str) else phones
            indices = [numbered.setdefault(name, len(numbered)) for name in names]
            entries.append((index, probability, indices))
    return _native.Lexicon(list(lexicon), list(numbered), entries)
