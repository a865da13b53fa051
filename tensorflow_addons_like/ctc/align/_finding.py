"""Phrases and patterns that are ready to be found."""

import functools
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tensorflow_addons_like.ctc import _arrays, _checks, _direction, _hotword, _native
from tensorflow_addons_like.ctc._hotword import Hotword
from tensorflow_addons_like.ctc._results import Origin, Span, hits_in
from tensorflow_addons_like.ctc.spoken import _bonds, _for_labels

# In a mapping, the values are weights.
Phrases = Iterable[str | Hotword | re.Pattern[str]] | Mapping[Any, float | None]
_Hit = tuple[int, int, int, float]  # A phrase's index, its frames and its probability.
_Row = tuple[str, float | None, list[str] | None]
# Most of a lattice is paths that are too unlikely to move a confidence. They are left
# out from this far under the threshold, or under a low one, so that it is all the same
# which of the usual thresholds is given.
_SPARE_LAG, _LOW_THRESHOLD = 3.5, 0.1
# A network that misspells a name is less sure than this of at least one of its labels.
_CLEAR = 0.97


def _sounds(alikes: list[str] | None) -> list[str]:
    return [x for x in alikes or () if not x.startswith(_bonds.SIGN)]


def _said_otherwise(phrase: str, alikes: Mapping[str, list[str]]) -> Iterator[str]:
    """The phrase with a written form in it put back to what the model spells."""
    words = _native.caseless(phrase).split()
    for first, end in itertools.combinations(range(len(words) + 1), 2):
        for alike in alikes.get(" ".join(words[first:end]), ()):
            yield " ".join([*words[:first], alike, *words[end:]])


def _with_alikes(rows: list[_Row], hotwords: list[Any]) -> Iterator[_Row]:
    """What the decoder would write as a phrase is that phrase."""
    alikes = {
        " ".join(_native.caseless(phrase).split()): _sounds(said)
        for phrase, _, said in hotwords
        if said
    }
    for phrase, weight, own in rows:
        more = list(_said_otherwise(phrase, alikes)) if alikes else []
        yield phrase, weight, [*(own or ()), *more] if more else own


def _admitting(vocabulary: list[str], text: str) -> list[str]:
    """Adds the words that it lacks, in any case, as a phrase matches in any case."""
    listed = " ".join(vocabulary)
    folded = _native.in_lower_case(listed)
    known = set(folded.split())
    added = []
    for word in text.split():
        if (small := _native.in_lower_case(word)) not in known:
            # One capital would make a list without any strict about case.
            added += [small] if folded == listed else [small, word]
    return [*vocabulary, *added]


def _compile(
    pattern: re.Pattern[str], spec: _native.DecoderSpec
) -> tuple[_native.Regex, bool, bool]:
    # It uses private parts of `re`, which a later Python may move.
    from tensorflow_addons_like.ctc import _pattern

    _checks.string("a pattern", pattern.pattern)
    hotwords: list[Any] = spec.hotwords
    written = [phrase for phrase, _, said in hotwords if said is not None]
    if spec.lexicon is not None:
        written += [" ", *spec.lexicon.words()]
    source = _pattern.source_of(pattern)
    return _pattern.compile_to_find(spec.labels, source, "".join(written))


def _is_same(one: Span, other: Span) -> bool:
    return one.text == other.text and one.start < other.end and other.start < one.end


class Finder:
    def __init__(
        self, core: _native.Decoder, rows: list[Any], patterns: list[re.Pattern[str]]
    ) -> None:
        self.given = rows, patterns
        spec = core.spec()
        if spoken := _for_labels.of_spec(spec):
            rows = spoken.phrases(rows)
        full = [(row, None, None) if isinstance(row, str) else row for row in rows]
        full = list(_with_alikes(full, spec.hotwords))
        self._texts = [row[0] for row in full]
        # The beginnings of rare words are favoured, and would crowd each other out.
        spec.beam_width = min(2 * spec.beam_width, _native.MAX_BEAM_WIDTH)
        if (vocabulary := spec.vocabulary) is not None:
            texts = (text for row in full for text in (row[0], *_sounds(row[2])))
            spec.vocabulary = _admitting(vocabulary, " ".join(texts))
        self._core = _native.Decoder(spec, core)
        self._frame_rate = spec.find_frame_rate()
        regexes = [_compile(pattern, spec) for pattern in patterns]
        self._finder = _native.Finder(self._core, [*full], regexes)
        self._rows = full
        constraints = spec.vocabulary, spec.pattern, spec.lexicon
        self._has_only_a_model = spec.lm is not None and constraints == (None,) * 3
        is_rtl = spec.direction is _native.Direction.rtl
        self._for_order = self._core.compile_hotwords([*full]) if is_rtl else None
        self.warnings = [
            f"no label has the pattern's {regex.unspelled}, so that is never found"
            for regex, _, _ in regexes
            if regex.unspelled
        ]
        if warning := self._finder.warning:
            self.warnings.append(warning.replace(" hotwords,", " phrases,", 1))

    def find(
        self, matrix: _arrays.Input, threshold: float
    ) -> tuple[_native.Result, list[Span]]:
        whole, sound, order, _ = _direction.in_best_order(
            self._core, matrix, self._for_order
        )
        result, hits = self._find_in_order(whole, threshold)
        if sound is whole:
            return result, hits
        # Only all the labels give true probabilities, but some are read backwards.
        real = self._find_in_order(sound, threshold)[1] if hits else []
        return result, sorted(
            (order.span(hit) for hit in hits if any(_is_same(hit, x) for x in real)),
            key=lambda span: (span.start, span.end),
        )

    @functools.cached_property
    def _core_without_model(self) -> _native.Decoder:
        spec = self._core.spec()
        spec.lm, spec.word_bonus, spec.hotwords = None, 0, []
        spec.direction = _native.Direction.ltr  # The frames are in order by now.
        return _native.Decoder(spec, self._core)

    def _checked_by_ear(self, matrix: _arrays.Input, hit: _Hit, lag: float) -> _Hit:
        """Over clear labels of another text, a hit is no likelier than with no model.

        A model may lack both "febrile" and "afebrile", and charge each a great deal.
        Only the phrase's word gets that back, which would outweigh any sound.
        """
        index, start, end, probability = hit
        if self._rows[index][1] is not None:  # It has a weight of its own.
            return hit
        frames: _arrays.Input
        if isinstance(matrix, _arrays.TopK):
            frames = _arrays.TopK(*(x[start:end] for x in matrix))
        else:
            frames = matrix[start:end]
        core = self._core_without_model
        heard = core.decode(frames, None)
        is_same = _native.caseless(heard.text) == _native.caseless(self._texts[index])
        if is_same or any(token[3] < _CLEAR for token in heard.tokens):
            return hit
        finder = _native.Finder(core, [self._rows[index]], [])
        by_ear = sum(x[3] for x in finder.find(core, frames, 0, lag)[1])
        return index, start, end, min(probability, by_ear)

    def _find_in_order(
        self, matrix: _arrays.Input, threshold: float
    ) -> tuple[_native.Result, list[Span]]:
        least = _checks.real("threshold", threshold)
        lag = (
            _SPARE_LAG - math.log(min(least, _LOW_THRESHOLD)) if least > 0 else math.inf
        )
        result, hits, matches = self._finder.find(self._core, matrix, least, lag)
        if self._has_only_a_model:
            checked = (self._checked_by_ear(matrix, hit, lag) for hit in hits)
            hits = [hit for hit in checked if hit[3] >= least and hit[3] > 0]
        named = [(self._texts[hit[0]], *hit[1:]) for hit in hits]
        # A phrase may be listed twice, or match a pattern too.
        distinct = list({hit[:3]: hit for hit in matches + named}.values())
        distinct.sort(key=lambda hit: hit[1:3])
        origin = Origin(_arrays.frame_count(matrix), None, self._frame_rate)
        return result, hits_in(result, origin, distinct)


def finder_for(core: _native.Decoder, phrases: Phrases, last: Finder | None) -> Finder:
    """A folder is searched for one list, so the last is not prepared again."""
    given = _checks.listed("phrases", phrases, _native.MAX_HOTWORDS)
    patterns = [x for x in given if isinstance(x, re.Pattern)]
    rest: Any = [x for x in given if not isinstance(x, re.Pattern)]
    if isinstance(phrases, Mapping):
        if any(phrases[pattern] is not None for pattern in patterns):
            raise ValueError("a pattern takes no weight; map it to None")
        rest = {phrase: phrases[phrase] for phrase in rest}
    rows = _hotword.hotword_rows(rest)
    if last is not None and last.given == (rows, patterns):
        return last
    return Finder(core, rows, patterns)
