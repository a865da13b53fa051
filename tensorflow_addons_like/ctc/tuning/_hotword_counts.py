"""Counts how often hotwords were found, missed and wrongly written."""

import collections
import functools
import unicodedata
import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tensorflow_addons_like.ctc import _folding, _hotword, _text
from tensorflow_addons_like.ctc.spoken import _for_labels

# Phrases that differ only in what is folded away have the same.
Key = tuple[str, ...]
# A key, its phrase as it was given, and its hits, misses and false alarms.
Count = tuple[Key, str, int, int, int]


def _key(text: str, fold: Callable[[str], str] = str, *, has_words: bool = True) -> Key:
    text = unicodedata.normalize("NFC", fold(text).casefold()).replace("’", "'")
    return tuple(_text.phrase_units(text) if has_words else text)


class Phrases:
    """A list of hotwords, indexed so that its length costs a search nothing."""

    def __init__(
        self,
        rows: Iterable[_hotword.HotwordRow],
        key: Callable[[str], Key],
        spoken: _for_labels.ForLabels | None,
    ) -> None:
        self.names: dict[Key, str] = {}
        self._phrases: dict[Key, Key] = {}  # By each way to say them.
        self._lengths: dict[str, set[int]] = {}  # By such a way's first unit.
        self._bonds: dict[Key, bool] = {}  # Whether each binds; see spoken/_bonds.py.
        for row in rows:
            phrase = row if isinstance(row, str) else row[0]
            if own := key(phrase):
                self.names.setdefault(own, phrase)
                readings = spoken.readings(phrase) if spoken else ()
                if spoken and readings:
                    bonds = spoken.bonds(phrase)
                    self._bonds.update(
                        zip(map(key, bonds), bonds.values(), strict=True)
                    )
                for units in filter(None, (own, *map(key, readings))):
                    self._phrases.setdefault(units, own)
                    self._lengths.setdefault(units[0], set()).add(len(units))

    def occurrences(self, text: Key) -> collections.Counter[Key]:
        """Phrases may overlap each other, but none itself."""
        found: collections.Counter[Key] = collections.Counter()
        ends: dict[Key, int] = {}
        longest = {
            start: text[start : start + length]
            for length in sorted(set(map(len, self._bonds)))
            for start in range(len(text) - length + 1)
            if text[start : start + length] in self._bonds
        }
        inside = {
            at
            for start, bond in longest.items()
            if self._bonds[bond]
            for at in range(start + 1, start + len(bond))
        }
        for start, unit in enumerate(text):
            for length in self._lengths.get(unit, ()):
                units = text[start : start + length]
                phrase = self._phrases.get(units)
                is_whole = start not in inside and start + len(units) not in inside
                if phrase and is_whole and start >= ends.get(phrase, 0):
                    found[phrase] += 1
                    ends[phrase] = start + len(units)
        return found


# The command counts item by item, and a decoder may have a million hotwords.
_of_decoders: "weakref.WeakKeyDictionary[_folding.HasLabels, Phrases]" = (
    weakref.WeakKeyDictionary()
)


class Counter:
    """Counts the hotwords of `fold_to` and `hotwords`, and an item's own."""

    def __init__(self, fold_to: _folding.HasLabels | None, hotwords: Any) -> None:
        self._key = self._phrase_key = _key
        self._shared = []
        self._spoken: _for_labels.ForLabels | None = None
        if fold_to is not None:
            fold = _folding.normaliser(fold_to).fold
            self._spoken = _for_labels.of_decoder(fold_to)
            # Labels that write no spaces leave nothing to tell where a word ends.
            self._key = functools.partial(_key, has_words=" " in fold("a b"))
            self._phrase_key = functools.partial(self._key, fold=fold)
            if fold_to not in _of_decoders:
                _of_decoders[fold_to] = self._index(fold_to)
            self._shared.append(_of_decoders[fold_to])
        self._shared.append(self._index(hotwords))

    def _index(self, hotwords: Any) -> Phrases:
        if hasattr(hotwords, "_core"):  # A decoder.
            spec = hotwords._core.spec()
            rows = spec.given_hotwords or spec.hotwords
        else:
            rows = _hotword.hotword_rows(hotwords)
        return Phrases(rows, self._phrase_key, self._spoken)

    def count(self, reference: str, text: str, own: Any) -> Sequence[Count] | None:
        """Returns those that occur in the folded texts, or None without hotwords."""
        lists = [x for x in (*self._shared, self._index(own)) if x.names]
        if not lists:
            return None
        sides = self._key(reference), self._key(text)
        counts: dict[Key, Count] = {}
        for phrases in lists:
            said, written = map(phrases.occurrences, sides)
            for key in said | written:
                hits = min(said[key], written[key])
                rest = said[key] - hits, written[key] - hits
                counts.setdefault(key, (key, phrases.names[key], hits, *rest))
        return tuple(counts.values())
