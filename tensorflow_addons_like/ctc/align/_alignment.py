"""Forced alignment: the steps from a written text to its result."""

import bisect
import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

from tensorflow_addons_like.ctc import _arrays, _checks, _native, _text
from tensorflow_addons_like.ctc._direction import FrameOrder
from tensorflow_addons_like.ctc._results import Hypothesis, Span
from tensorflow_addons_like.ctc.align import (
    _passages,
    _placing,
    _romanising,
    _skips,
    _unspoken,
    _words,
)
from tensorflow_addons_like.ctc.align._placing import Token
from tensorflow_addons_like.ctc.align._pronouncing import Pronouncer
from tensorflow_addons_like.ctc.align._skips import Skip
from tensorflow_addons_like.ctc.align._words import Word, quote

_EFFORT = _native.AlignmentEffort()
# A search for text that was never said would use any effort up. So the first gets
# this many cells a frame, or in all if that is more.
_FIRST_CELLS_PER_FRAME = 1 << 10
_FIRST_CELLS = 1 << 26
_MAX_NOTES = 10
# A text is likely another recording's if, of this many words or more, nearly all
# have less than this confidence.
_ENOUGH_WORDS = 20
_NO_CONFIDENCE = 1e-3


class _Path(NamedTuple):
    tokens: list[Token]
    score: float
    is_settled: bool
    guessed_frames: int
    worst_discard: tuple[int, float]
    # These are by word.
    own_tokens: list[Sequence[Token]]
    silent: list[bool]
    spans: list[Span]


@dataclasses.dataclass
class _Result:
    text: str
    score: float
    acoustic_score: float
    labels: list[int]
    tokens: list[tuple[str, int, int, float]]
    words: list[Span]
    spellings: list[bytes]
    joiner: str
    discards: list[tuple[int, float]]
    lm_score: float = 0.0
    hotword_score: float = 0.0


def _allow_for(
    mismatch: tuple[int, int, int, int, int, bool],
    words: list[Word],
    skips: list[Skip],
    free_ends: bool,
) -> str | None:
    """Keeps a passage from displacing other words. Returns what to say."""
    start, end, first_position, end_position, heard, unspoken = mismatch
    first = bisect.bisect_left(words, first_position, key=lambda word: word.begin)
    last = bisect.bisect_right(words, end_position, key=lambda word: word.end)
    if unspoken:
        skips += _skips.of_passage(words, first, last, heard)
        return None
    speech = f"frames {start} to {end} hold speech that the text lacks"
    if first_position == 0 or end_position >= words[-1].end:
        return None if free_ends else f"{speech}, which free_ends allows for"
    # An anchor may run a few letters past the break, by chance.
    around = words[max(first - 1, 1) : last + 2]
    for word in around:
        word.after_gap = True
    expected = any(word.is_lost for word in around)
    return None if expected else f"{speech}, near {quote(around)}"


def _allow_for_replaced(words: list[Word], tokens: list[Sequence[Token]]) -> list[str]:
    """Takes the labels from passages that were not said. Returns what to say."""
    placed = [i for i, own in enumerate(tokens) if own and words[i].has_labels]
    fits = [
        _passages.fit_of(sum(x[5] - x[4] for x in own), [x[3] for x in own])
        for own in map(tokens.__getitem__, placed)
    ]
    notes = []
    for passage in _passages.find_replaced(fits):
        first, last = placed[passage[0]], placed[passage[-1]]
        for word in words[first : last + 1]:
            word.spelling = _text.Spelling(word.text)
        notes.append(
            f"words {first} to {last} of the text ({quote(words[first : last + 1])}) "
            f"are not what frames {tokens[first][0][1]} to {tokens[last][-1][2]} hold"
        )
    return notes


def _doubt_the_whole(words: list[Word], path: _Path) -> str | None:
    pairs = zip(words, path.spans, strict=True)
    tried = [
        x.confidence for word, x in pairs if word.has_labels and not word.is_optional
    ]
    lost = sum(confidence < _NO_CONFIDENCE for confidence in tried)
    if len(tried) < _ENOUGH_WORDS or lost <= 0.8 * len(tried):
        return None
    return (
        f"the text hardly matches the audio: {lost} of its {len(tried)} words "
        f"have a confidence under {_NO_CONFIDENCE}"
    )


def _first_effort(frames: int) -> _native.AlignmentEffort:
    effort = _native.AlignmentEffort()
    effort.exact_cells = _EFFORT.exact_cells
    enough = max(_FIRST_CELLS_PER_FRAME, _FIRST_CELLS // max(frames, 1))
    effort.cells_per_frame = min(_EFFORT.cells_per_frame, enough)
    return effort


class Aligner:
    """Aligns texts on one set of labels."""

    def __init__(self, spec: _native.DecoderSpec) -> None:
        labels = self._labels = spec.labels
        self._names = labels.names
        speller: _text.Speller | Pronouncer
        if spec.lexicon is None:
            speller, self._lack = _text.Speller(labels), "the labels cannot spell"
            romanises = _romanising.is_latin(_text.Normaliser(labels).characters)
        else:
            speller, self._lack = Pronouncer(spec.lexicon, labels), "the lexicon lacks"
            labels, romanises = speller.labels, False
        self._reader = _words.Reader(speller, romanises, spec.language)
        self._keys = speller.keys
        self._label_keys = self._keys.of_labels()
        self._has_boundary = labels.boundary is not None
        self._spaces_are_joiners = labels.joiner.isspace()
        self._input_type = spec.input_type

    def align_best(
        self,
        orders: list[tuple[_arrays.Input, FrameOrder]],
        text: str,
        strict: bool,
        free_ends: bool,
    ) -> tuple[Hypothesis, list[str]]:
        """As `align`, in that order of the frames which fits the text best."""

        def merit(ordered: tuple[_arrays.Input, FrameOrder]) -> tuple[int, float]:
            found, _ = self.align(ordered[0], text, False, free_ends)
            return sum(word.aligned for word in found.words), found.score

        matrix, order = max(orders, key=merit) if len(orders) > 1 else orders[0]
        alignment, notes = self.align(matrix, text, strict, free_ends)
        return order.hypothesis(alignment), notes

    def align(
        self, matrix: _arrays.Input, text: str, strict: bool, free_ends: bool
    ) -> tuple[Hypothesis, list[str]]:
        """Returns the alignment and its warnings."""
        _checks.string("text", text)
        plain = " " + text[1:] if text.startswith("\ufeff") else text
        words = self._reader.words(plain)
        skips = _skips.of_asides(plain, words)
        skips += _skips.of_cues(text, words)
        for i, word in enumerate(words if strict else ()):
            if word.is_lost and not word.is_optional:
                raise ValueError(f"{self._lack} {word.text!r}, word {i}")

        script = self._make_script(words, skips, free_ends)
        mismatches = _native.find_mismatches(
            self._keys, script, matrix, self._input_type
        )
        notes = [
            note
            for found in mismatches
            if (note := _allow_for(found, words, skips, free_ends))
        ]
        if notes and strict:
            raise ValueError(notes[0])
        if mismatches:
            script = self._make_script(words, skips, free_ends)

        def search(script: _native.Script, effort: _native.AlignmentEffort) -> _Path:
            tokens, in_gaps, score, settled, guessed, worst = _native.align(
                self._keys, script, matrix, self._input_type, effort
            )
            own = _placing.tokens_by_word(words, tokens)
            silent = _placing.find_silent(words, own, skips)
            spans = _placing.place(
                words, own, silent, in_gaps, self._label_keys, free_ends
            )
            return _Path(tokens, score, settled, guessed, worst, own, silent, spans)

        path = search(script, _first_effort(_arrays.frame_count(matrix)))
        replaced = _allow_for_replaced(words, path.own_tokens)
        if replaced or not (path.is_settled or _doubt_the_whole(words, path)):
            path = search(self._make_script(words, skips, free_ends), _EFFORT)
        unspoken, remarks = _unspoken.notes(text, words, path.silent, path.spans)
        notes += unspoken + replaced
        if notes and strict:
            raise ValueError(notes[0])
        if (more := len(notes) - _MAX_NOTES) > 0:
            notes[_MAX_NOTES:] = [f"text and audio differ in {more} more passages"]
        notes += remarks
        if path.guessed_frames:
            notes.append(
                f"the TopK leaves out the text's label in {path.guessed_frames} of its "
                "frames, so times and confidences there are guesses; make it with a "
                "larger k"
            )
        if doubt := _doubt_the_whole(words, path):
            notes.append(doubt)
        elif not path.is_settled:
            notes.append(
                "the search reached its limit, so a better alignment may exist; "
                "check the text, or align shorter parts"
            )
        return Hypothesis(self._result(plain, path)), notes

    def _result(self, text: str, path: _Path) -> _Result:
        tokens = path.tokens
        return _Result(
            " ".join(text.split()),
            path.score,
            path.score,
            labels=[token[0] for token in tokens],
            tokens=[(self._names[token[0]], *token[1:4]) for token in tokens],
            words=path.spans,
            spellings=[self._labels.spelling(token[0]) for token in tokens],
            joiner=self._labels.joiner,
            discards=[path.worst_discard],
        )

    def _make_script(
        self, words: list[Word], skips: list[Skip], free_ends: bool
    ) -> _native.Script:
        """Also gives the words their positions."""
        has_pieces = self._keys.has_pieces
        text = bytearray()
        optional: list[int] = []
        gaps, breaks = [], []
        jumps: list[tuple[int, int, float]] = []
        gap_due, space_due = free_ends, False
        last = None
        for word in words:
            spelling, has_labels = word.spelling, word.has_labels
            gap_due |= word.after_gap or (not has_labels and word.is_lost)
            space_due |= word.spaced
            word.lead = word.begin = len(text)
            if has_labels:
                if gap_due and has_pieces:  # A piece takes its space along.
                    gaps.append(len(text))
                if last and space_due:
                    if not self._needs_break(last, spelling):
                        optional.append(len(text))
                    text += b" "
                at = word.begin = len(text)
                if gap_due:
                    gaps.append(at)
                breaks.append(at)
                if spelling.optional:  # Only then can it have skips.
                    optional += [at + offset for offset in spelling.optional]
                    jumps += [(at + i, at + j, 0.0) for i, j in spelling.skips]
                text += spelling.key
                gap_due, space_due, last = False, False, spelling
            word.end = len(text)
        if text and self._has_boundary:
            optional.append(len(text))
            text += b" "
        if gap_due or free_ends:
            gaps.append(len(text))
        for first, end, cost in skips:
            if first < end and words[first].lead < words[end - 1].end:
                jumps.append((words[first].lead, words[end - 1].end, cost))
        return _native.Script(bytes(text), optional, gaps, breaks, jumps)

    def _needs_break(self, before: _text.Spelling, after: _text.Spelling) -> bool:
        """Whether the labels must spell a space that the text has."""
        if self._spaces_are_joiners:
            return False
        neighbours = before.text[-1] + after.text[0]
        if not neighbours.isascii() and any(map(_text.is_unspaced, neighbours)):
            return False
        return (before if self._keys.break_follows else after).has_break
