"""Forced alignment: from written words to the core's script, and back."""

import bisect
import dataclasses
import itertools
import math

from tensorflow_addons_like.ctc import _arrays, _checks, _native, _text
from tensorflow_addons_like.ctc._direction import FrameOrder
from tensorflow_addons_like.ctc._results import Hypothesis, Span
from tensorflow_addons_like.ctc.align import _passages
from tensorflow_addons_like.ctc.align._pronouncing import Pronouncer

# The label, its frames, its confidence, and the positions of its letters.
_Token = tuple[int, int, int, float, int, int]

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


@dataclasses.dataclass(slots=True)
class _Word:
    spelling: _text.Spelling
    spaced: bool  # Whether white space stands before it.
    after_gap: bool = False  # Whether speech that the text lacks may precede it.
    # Its positions in the latest script.
    begin: int = 0
    end: int = 0

    @property
    def text(self) -> str:
        return self.spelling.text

    @property
    def is_lost(self) -> bool:
        """Whether it takes time, but has no labels."""
        return not self.spelling.key and _text.is_spoken(self.text)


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


def _quote(words: list[_Word]) -> str:
    texts = [word.text for word in words]
    return repr(" ".join(texts if len(texts) < 9 else [*texts[:4], "...", *texts[-4:]]))


def _allow_for(
    mismatch: tuple[int, int, int, int, bool], words: list[_Word], free_ends: bool
) -> str | None:
    """Changes the words so that a passage displaces no others. Returns what to say."""
    start, end, first_position, end_position, unspoken = mismatch
    first = bisect.bisect_left(words, first_position, key=lambda word: word.begin)
    last = bisect.bisect_right(words, end_position, key=lambda word: word.end)
    if unspoken:
        for word in words[first:last]:
            word.spelling = _text.Spelling(word.text)
        return (
            f"the audio lacks most of words {first} to {last - 1} of the text "
            f"({_quote(words[first:last])}), near frame {start}"
            if first < last
            else None
        )
    speech = f"frames {start} to {end} hold speech that the text lacks"
    if first_position == 0 or end_position >= words[-1].end:
        return None if free_ends else f"{speech}, which free_ends allows for"
    # An anchor may run a few letters past the break, by chance.
    around = words[max(first - 1, 1) : last + 2]
    for word in around:
        word.after_gap = True
    expected = any(word.is_lost for word in around)
    return None if expected else f"{speech}, near {_quote(around)}"


def _tokens_by_word(words: list[_Word], tokens: list[_Token]) -> list[list[_Token]]:
    lettered = [token for token in tokens if token[4] < token[5]]
    begins = [token[4] for token in lettered]
    ends = [token[5] for token in lettered]
    return [
        lettered[bisect.bisect_right(ends, w.begin) : bisect.bisect_left(begins, w.end)]
        for w in words
    ]


def _allow_for_replaced(words: list[_Word], tokens: list[list[_Token]]) -> list[str]:
    """Takes the labels from passages that were not said. Returns what to say."""
    placed = [i for i, word in enumerate(words) if word.spelling.key]
    fits = [
        _passages.fit_of(len(words[i].spelling.key), [token[3] for token in tokens[i]])
        for i in placed
    ]
    notes = []
    for passage in _passages.find_replaced(fits):
        first, last = placed[passage[0]], placed[passage[-1]]
        for word in words[first : last + 1]:
            word.spelling = _text.Spelling(word.text)
        notes.append(
            f"words {first} to {last} of the text ({_quote(words[first : last + 1])}) "
            f"are not what frames {tokens[first][0][1]} to {tokens[last][-1][2]} hold"
        )
    if len(notes) > _MAX_NOTES:
        notes[_MAX_NOTES:] = [f"so it is with {len(notes) - _MAX_NOTES} more passages"]
    return notes


def _place_words(
    words: list[_Word], tokens: list[list[_Token]], frames: int
) -> list[Span]:
    spans: list[Span] = []
    waiting: list[str] = []
    for word, own in zip(words, tokens, strict=True):
        if not word.spelling.key:
            waiting.append(word.text)
            continue
        if waiting:
            spans += _share_gap(waiting, spans[-1].end if spans else 0, own[0][1])
            waiting = []
        confidence = math.prod([token[3] for token in own])
        spans.append(Span(word.text, own[0][1], own[-1][2], confidence))
    return spans + _share_gap(waiting, spans[-1].end if spans else 0, frames)


def _share_gap(words: list[str], start: int, end: int) -> list[Span]:
    """Divides the frames by the words' lengths. Lone punctuation gets none."""
    sizes = [len(word) if _text.is_spoken(word) else 0 for word in words]
    total = sum(sizes)
    if not total and not start and end:
        # Opening punctuation stands by the first word, not by the first frame.
        start = end
    edges = [
        min(start, end) + max(end - start, 0) * size // max(total, 1)
        for size in itertools.accumulate(sizes, initial=0)
    ]
    return [
        Span(word, edges[i], edges[i + 1], 0.0, False) for i, word in enumerate(words)
    ]


def _doubt_the_whole(words: list[Span]) -> str | None:
    placed = [word.confidence for word in words if word.aligned]
    lost = sum(confidence < _NO_CONFIDENCE for confidence in placed)
    if len(placed) < _ENOUGH_WORDS or lost <= 0.8 * len(placed):
        return None
    return (
        f"the text hardly matches the audio: {lost} of its {len(placed)} words "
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

    def __init__(
        self,
        labels: _native.Labels,
        input_type: _native.InputType,
        lexicon: _native.Lexicon | None = None,
    ) -> None:
        self._labels = labels
        self._names = labels.names
        self._speller: _text.Speller | Pronouncer
        if lexicon is None:
            self._speller, self._lack = (
                _text.Speller(labels),
                "the labels cannot spell",
            )
        else:
            self._speller, self._lack = (
                Pronouncer(lexicon, labels),
                "the lexicon lacks",
            )
            labels = self._speller.labels
        self._has_boundary = labels.boundary is not None
        self._spaces_are_joiners = labels.joiner.isspace()
        self._input_type = input_type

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
        text = " ".join(_checks.string("text", text).removeprefix("\ufeff").split())
        words = [
            _Word(spelling, spaced=i == 0)
            for word in text.split()
            for i, spelling in enumerate(self._speller.spell(word))
        ]
        for i, word in enumerate(words if strict else ()):
            if word.is_lost:
                raise ValueError(f"{self._lack} {word.text!r}, word {i}")

        keys, audio = self._speller.keys, (matrix, self._input_type)
        script = self._make_script(words, free_ends)
        mismatches = _native.find_mismatches(keys, script, *audio)
        notes = [
            note
            for found in mismatches
            if (note := _allow_for(found, words, free_ends))
        ]
        if notes and strict:
            raise ValueError(notes[0])
        if mismatches:
            script = self._make_script(words, free_ends)

        frames = _arrays.frame_count(matrix)
        tokens, score, settled, guessed, worst = _native.align(
            keys, script, *audio, _first_effort(frames)
        )
        by_word = _tokens_by_word(words, tokens)
        spans = _place_words(words, by_word, frames)
        replaced = _allow_for_replaced(words, by_word)
        if replaced and strict:
            raise ValueError(replaced[0])
        if replaced or not (settled or _doubt_the_whole(spans)):
            script = self._make_script(words, free_ends)
            tokens, score, settled, guessed, worst = _native.align(
                keys, script, *audio, _EFFORT
            )
            spans = _place_words(words, _tokens_by_word(words, tokens), frames)

        notes += replaced
        if guessed:
            notes.append(
                f"the TopK leaves out the text's label in {guessed} of its frames, so "
                "times and confidences there are guesses; make it with a larger k"
            )
        if doubt := _doubt_the_whole(spans):
            notes.append(doubt)
        elif not settled:
            notes.append(
                "the search reached its limit, so a better alignment may exist; "
                "check the text, or align shorter parts"
            )
        result = _Result(
            text,
            score,
            score,
            labels=[token[0] for token in tokens],
            tokens=[(self._names[token[0]], *token[1:4]) for token in tokens],
            words=spans,
            spellings=[self._labels.spelling(token[0]) for token in tokens],
            joiner=self._labels.joiner,
            discards=[worst],
        )
        return Hypothesis(result), notes

    def _make_script(self, words: list[_Word], free_ends: bool) -> _native.Script:
        keys = self._speller.keys
        text = bytearray()
        optional: list[int] = []
        gaps, breaks = [], []
        gap_due, space_due = free_ends, False
        last = None
        for word in words:
            spelling = word.spelling
            gap_due |= word.after_gap or word.is_lost
            space_due |= word.spaced
            if spelling.key:
                if gap_due and keys.has_pieces:  # A piece takes its space along.
                    gaps.append(len(text))
                if last and space_due:
                    if not self._needs_break(last, spelling):
                        optional.append(len(text))
                    text += b" "
                if gap_due:
                    gaps.append(len(text))
                breaks.append(len(text))
                optional += [len(text) + offset for offset in spelling.optional]
                gap_due, space_due, last = False, False, spelling
            word.begin = len(text)
            text += spelling.key
            word.end = len(text)
        if text and self._has_boundary:
            optional.append(len(text))
            text += b" "
        if gap_due or free_ends:
            gaps.append(len(text))
        return _native.Script(bytes(text), optional, gaps, breaks)

    def _needs_break(self, before: _text.Spelling, after: _text.Spelling) -> bool:
        """Whether the labels must spell a space that the text has."""
        neighbours = before.text[-1] + after.text[0]
        if self._spaces_are_joiners or any(map(_text.is_unspaced, neighbours)):
            return False
        return (before if self._speller.keys.break_follows else after).has_break
