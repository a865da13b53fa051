"""Phrases and patterns that are ready to be found."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tensorflow_addons_like.ctc import _arrays, _checks, _direction, _hotword, _native
from tensorflow_addons_like.ctc._hotword import Hotword
from tensorflow_addons_like.ctc._results import Origin, Span, hits_in
from tensorflow_addons_like.ctc.spoken import _for_labels

# In a mapping, the values are weights.
Phrases = Iterable[str | Hotword | re.Pattern[str]] | Mapping[Any, float | None]
_Hit = tuple[int, int, int, float]  # A phrase's index, its frames and its probability.
_Row = tuple[str, float | None, list[str] | None]
# Most of a lattice is paths that are too unlikely to move a confidence. They are left
# out from this far under the threshold, or under a low one, so that it is all the same
# which of the usual thresholds is given.
_SPARE_LAG, _LOW_THRESHOLD = 3.5, 0.1


def _said_otherwise(phrase: str, alikes: Mapping[str, list[str]]) -> Iterator[str]:
    """The phrase with a written form in it put back to what the model spells."""
    words = _native.caseless(phrase).split()
    for first, end in itertools.combinations(range(len(words) + 1), 2):
        for alike in alikes.get(" ".join(words[first:end]), ()):
            yield " ".join([*words[:first], alike, *words[end:]])


def _with_alikes(rows: list[_Row], hotwords: list[Any]) -> Iterator[_Row]:
    """What the decoder would write as a phrase is that phrase."""
    alikes = {
        " ".join(_native.caseless(phrase).split()): _native.sounds_of(said)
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


def _widen_beam(spec: _native.DecoderSpec) -> None:
    """The beginnings of rare words are favoured, and would crowd each other out."""
    spec.beam_width = min(2 * spec.beam_width, _native.MAX_BEAM_WIDTH)


def _among_doubtful_labels(core: _native.Decoder) -> _native.Decoder:
    """The search in which rare words get back what a model charges.

    It may charge "febrile" as much as "afebrile". What only one of them gets back
    would outweigh any sound, so a label that is clear has no rivals here.
    """
    spec = core.spec()
    _widen_beam(spec)
    # Only within this margin does the core repay a rare word in full.
    if not 0 <= spec.label_selection_margin < _native.MOST_ON_A_GUESS:
        spec.label_selection_margin = _native.MOST_ON_A_GUESS
    return _native.Decoder(spec, core)


def _likeliest(hits: list[_Hit]) -> list[_Hit]:
    """Of a phrase's hits in two searches, keeps the likelier at each place."""
    kept: list[_Hit] = []
    for hit in sorted(hits):
        if kept and hit[0] == kept[-1][0] and _overlap_by_half(kept[-1], hit):
            kept[-1] = max(kept[-1], hit, key=lambda x: x[3])
        else:
            kept.append(hit)
    return kept


def _overlap_by_half(one: _Hit, other: _Hit) -> bool:
    shared = min(one[2], other[2]) - max(one[1], other[1])
    return 2 * shared >= min(one[2] - one[1], other[2] - other[1])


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
        if (vocabulary := spec.vocabulary) is not None:
            texts = (
                x for row in full for x in (row[0], *_native.sounds_of(row[2] or []))
            )
            spec.vocabulary = _admitting(vocabulary, " ".join(texts))
        self._paying: tuple[_native.Decoder, _native.Finder] | None = None
        self._rare: set[int] = set()  # The phrases for which that search is made.
        plain = full
        # A constraint brings back any label that it needs, whatever the margin.
        can_narrow = (spec.vocabulary, spec.pattern, spec.lexicon) == (None,) * 3
        if spec.lm is not None and can_narrow and any(x[1] is None for x in full):
            narrow = _among_doubtful_labels(core)
            finder = _native.Finder(narrow, [*full], [])
            paid = finder.pays([*full])
            self._rare = {i for i, x in enumerate(full) if paid[i] and x[1] is None}
            self._paying = (narrow, finder) if self._rare else None
            plain = [(phrase, weight or 0, alikes) for phrase, weight, alikes in full]
        if self._paying is None:
            _widen_beam(spec)
        self._core = _native.Decoder(spec, core)
        self._frame_rate = spec.find_frame_rate()
        regexes = [_compile(pattern, spec) for pattern in patterns]
        self._finder = _native.Finder(self._core, [*plain], regexes)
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

    def _find_in_order(
        self, matrix: _arrays.Input, threshold: float
    ) -> tuple[_native.Result, list[Span]]:
        least = _checks.real("threshold", threshold)
        lag = (
            _SPARE_LAG - math.log(min(least, _LOW_THRESHOLD)) if least > 0 else math.inf
        )
        result, hits, matches = self._finder.find(self._core, matrix, least, lag)
        if self._paying is not None:
            narrow, finder = self._paying
            # With fewer rivals, it would overrate any other phrase.
            paid = finder.find(narrow, matrix, least, lag)[1]
            hits = _likeliest(hits + [hit for hit in paid if hit[0] in self._rare])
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
