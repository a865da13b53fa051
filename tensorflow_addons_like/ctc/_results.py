"""What decoding returns. Times are frames, and an end is exclusive."""

import itertools
import math
import types
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol

from tensorflow_addons_like.ctc import _characters, _checks, _native, _text
from tensorflow_addons_like.ctc._lazy import Lazy
from tensorflow_addons_like.ctc._script import Place, Script, places
from tensorflow_addons_like.ctc._timeline import Timeline, Times


class Span(NamedTuple):
    """A word or a label, with its frames and a confidence in [0, 1].

    `aligned` is false only for a word that `Decoder.align` could not place.
    """

    text: str
    start: int
    end: int
    confidence: float
    aligned: bool = True


class _Hit(Span):
    """A span that knows the words around it, on which its times depend."""

    context: "Hypothesis | None" = None

    def __repr__(self) -> str:
        return repr(Span(*self))

    def __reduce__(self) -> tuple[Any, ...]:
        return Span, tuple(self)


class Origin(NamedTuple):
    """What is known of a result's input."""

    frames: int | None = None
    language: str | None = None
    frame_rate: float | None = None


# Every call of `decode` makes one, and a plain tuple is quicker to make.
OriginFields = tuple[int | None, str | None, float | None]
_UNKNOWN = Origin()


class _Source(Protocol):
    """The core's result, which builds its lists when they are read, or a copy of it."""

    text: str
    score: float
    acoustic_score: float
    lm_score: float
    hotword_score: float
    labels: list[int]
    tokens: Any
    words: Any
    spellings: list[bytes]  # What each token writes.
    joiner: str
    # The frames whose best class the alignment does not take, each with the
    # confidence that it leaves.
    discards: list[tuple[int, float]]


# Two results are equal if these are. Every release has pickled them.
_COMPARED = tuple(_Source.__annotations__)[:8]


class Hypothesis:
    """A decoded text, with its scores in natural logs and its best alignment."""

    _script: Script | None = None  # What `align` was given, with its lines.
    _timeline: tuple[float, Timeline] | None = None  # The latest, and its frame rate.

    def __init__(
        self,
        source: _Source,
        /,
        pattern: str | None = None,
        first: "Hypothesis | None" = None,
        origin: OriginFields = _UNKNOWN,
    ) -> None:
        self._source = source
        self._pattern = pattern  # Only if it may have named groups.
        self._first = first  # Of the n-best list in which this comes later.
        self._origin = origin

    @property
    def text(self) -> str:
        return self._source.text

    @property
    def score(self) -> float:
        """acoustic_score + lm_weight*lm_score + word_bonus*units + hotword_score."""
        return self._source.score

    @property
    def acoustic_score(self) -> float:
        """The log probability of all the text's alignments that the beam kept."""
        return self._source.acoustic_score

    @property
    def lm_score(self) -> float:
        """The language model's score before weighting, with unknown words' prices."""
        return self._source.lm_score

    @property
    def hotword_score(self) -> float:
        """The sum of the weights of the hotwords in the text."""
        return self._source.hotword_score

    @Lazy
    def labels(self) -> list[int]:
        """Class indices, without blanks and repeats."""
        return self._source.labels

    @Lazy
    def tokens(self) -> list[Span]:
        """One span for each of `labels`, with the label as its text."""
        return [Span(*token) for token in self._source.tokens]

    @Lazy
    def words(self) -> list[Span]:
        return [x if type(x) is Span else Span(*x) for x in self._source.words]

    def times(self, frame_rate: float) -> list[tuple[float, float]]:
        """For each of `words`, the seconds at which its sound begins and ends.

        They do not overlap. A word that was not spoken ends where it begins.

        Args:
            frame_rate: The model's frames a second.
        """
        return timeline_of(self, frame_rate).of_parts(self.words)

    @Lazy
    def _places(self) -> list[Place]:
        if self._script is None:
            return [Place(0)] * len(self.words)
        return places(self._script, (word.text for word in self.words))

    @Lazy
    def confidence(self) -> float:
        """In [0, 1]: that of the least certain word, or of the clearest dropped label.

        A later result of an n-best list has at most the first one's, times its odds
        against that.
        """
        if self.score == -math.inf:
            return 0.0
        words = (Span(*word) for word in self._source.words)
        parts = [
            x.confidence
            for i, x in enumerate(words)
            if x.aligned or (_text.is_spoken(x.text) and not self._places[i].is_aside)
        ]
        parts += [probability for _, probability in self._source.discards]
        if self._first is not None:
            odds = math.exp(min(self.score - self._first.score, 0))
            parts.append(self._first.confidence * odds)
        return float(min(parts, default=1))

    @Lazy
    def groups(self) -> dict[str, Span]:
        """Under a pattern, each of its named groups that takes part in the match."""
        if self._pattern is None or self.score == -math.inf:
            return {}
        # It uses private parts of `re`, which a later Python may move.
        from tensorflow_addons_like.ctc import _groups

        placed: dict[int, _characters.Character] = {}
        at = 0
        for word, characters in zip(self.words, self._letters, strict=True):
            at = self.text.index(word.text, at)
            placed.update(enumerate(characters, at))
            at += len(word.text)
        found = _groups.find(self._pattern, self.text)
        grouped = {at for span in found.values() for at in range(*span)}
        marks = {
            at for at, x in placed.items() if at not in grouped or not x.text.isalnum()
        }
        return {name: self._group(placed, marks, *x) for name, x in found.items()}

    @Lazy
    def _letters(self) -> list[list[_characters.Character]]:
        source = self._source
        return _characters.of_words(
            self.words, self.tokens, source.spellings, source.joiner
        )

    def _group(
        self,
        placed: dict[int, _characters.Character],
        marks: set[int],
        begin: int,
        end: int,
    ) -> Span:
        """`placed` has the words' characters, by their positions in the text.

        `marks` are the positions of those that may be there to part the groups.
        """
        inside = [placed[at] for at in range(begin, end) if at in placed]
        if inside:
            start, stop = min(x.start for x in inside), max(x.end for x in inside)
        else:
            before = [x.end for at, x in placed.items() if at < begin]
            start = stop = before[-1] if before else 0
        # As a word does, it answers for the frames up to its neighbours.
        others = [x for at, x in placed.items() if x.tokens and not begin <= at < end]
        low = max((min(x.end, start) for x in others if x.start < start), default=0)
        high = min(
            (max(x.start, stop) for x in others if x.end > stop), default=math.inf
        )
        # And for a mark that ends it: an invented point cuts "12050" down to "12".
        beside = [placed[at] for at in (begin - 1, end) if inside and at in marks]
        tokens = {i for x in inside + beside for i in x.tokens}
        parts = [self.tokens[i].confidence for i in tokens]
        parts += [p for frame, p in self._source.discards if low <= frame < high]
        return Span(self.text[begin:end], start, stop, math.prod(parts, start=1.0))

    def _compared(self) -> dict[str, Any]:
        state = {name: getattr(self, name) for name in _COMPARED}
        # Plain tuples, so that a pickle depends on no other class.
        return state | {
            name: list(map(tuple, state[name])) for name in ("tokens", "words")
        }

    def __getstate__(self) -> dict[str, Any]:
        return self._compared() | {
            "spellings": self._source.spellings,
            "joiner": self._source.joiner,
            "confidence": self.confidence,
            "groups": {name: tuple(span) for name, span in self.groups.items()},
            "script": None if self._script is None else self._script.state(),
            "origin": tuple(self._origin),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle of 0.1 has only the fields that are compared.
        spellings = [token[0].encode() for token in state["tokens"]]
        discards = [] if state["words"] else [(0, math.exp(state["acoustic_score"]))]
        defaults = {"spellings": spellings, "joiner": "", "discards": discards}
        self._source = types.SimpleNamespace(**(defaults | state))
        self._pattern = self._first = None
        self._origin = Origin(*state.get("origin", ()))
        if script := state.get("script"):
            self._script = Script(*script)
        if "confidence" in state:
            self.confidence = state["confidence"]
            self.groups = {name: Span(*x) for name, x in state["groups"].items()}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Hypothesis):
            return NotImplemented
        return self._compared() == other._compared()

    def __hash__(self) -> int:
        return hash((self.text, self.score))

    def __repr__(self) -> str:
        return f"Hypothesis(text={self.text!r}, score={self.score:.4f})"


def adopt(
    result: _native.Result, pattern: str | None = None, origin: OriginFields = _UNKNOWN
) -> Hypothesis:
    """Wraps the core's result, and warns the caller of a public method if it does."""
    if warning := result.warning:
        warnings.warn(warning, stacklevel=3)
    return Hypothesis(result, pattern, None, origin)


def adopt_lists(
    lists: Sequence[Sequence[_native.Result]],
    pattern: str | None,
    origins: Sequence[OriginFields],
) -> list[list[Hypothesis]]:
    """As `adopt`, for n-best lists."""
    adopted = []
    for (best, *others), origin in zip(lists, origins, strict=True):
        if warning := best.warning:
            warnings.warn(warning, stacklevel=3)
        first = Hypothesis(best, pattern, origin=origin)
        rest = (Hypothesis(x, pattern, first, origin) for x in others)
        adopted.append([first, *rest])
    return adopted


def with_words(result: Hypothesis, words: Iterable[Any]) -> Hypothesis:
    """A copy whose words have other confidences. Its own stays as it is."""
    copy = Hypothesis(result._source)
    vars(copy).update(vars(result), words=[Span(*word) for word in words])
    return copy


def with_script(result: Hypothesis, script: str) -> Hypothesis:
    """A copy that remembers the lines and cues of the text that was aligned."""
    copy = Hypothesis(result._source)
    own = script if isinstance(script, Script) else Script(script)
    vars(copy).update(vars(result), _script=own)
    return copy


def set_origin(result: Hypothesis, origin: OriginFields) -> Hypothesis:
    """For a result that has not been handed out yet. Returns it."""
    result._origin = origin
    return result


def origin_of(result: Hypothesis) -> Origin:
    return Origin(*result._origin)


def script_of(result: Hypothesis) -> Script | None:
    return result._script


def places_of(result: Hypothesis) -> list[Place]:
    """For each word. Without a script they say nothing."""
    return result._places


def timeline_of(result: Hypothesis, frame_rate: float) -> Timeline:
    if not 0 < (rate := _checks.real("frame_rate", frame_rate)) < math.inf:
        raise ValueError(f"frame_rate is {rate}, but must be above 0")
    if (latest := result._timeline) is None or latest[0] != rate:
        spans = result.words, result.tokens, result._source.spellings
        timeline = Timeline(rate, origin_of(result).frames, *spans)
        latest = result._timeline = rate, timeline
    return latest[1]


def hits_in(result: _native.Result, origin: Origin, spans: Iterable[Any]) -> list[Span]:
    """Spans that have the times of the same frames in `result`."""
    shared = {"context": Hypothesis(result, origin=origin)}
    hits: list[Span] = [_Hit(*span) for span in spans]
    for hit in hits:
        hit.__dict__ = shared  # One each would take more memory than the hits do.
    return hits


def origin_of_hit(hit: Span) -> Origin:
    context = hit.context if isinstance(hit, _Hit) else None
    return _UNKNOWN if context is None else origin_of(context)


def times_of_hits(hits: Sequence[Span], frame_rate: float) -> list[Times]:
    """Spans that know no neighbours have each other, if they are words in a row."""
    if all(a.end <= b.start for a, b in itertools.pairwise(hits)):
        row = Timeline(frame_rate, None, hits)
    else:
        row = None
    times = []
    for hit in hits:
        if isinstance(hit, _Hit) and hit.context is not None:
            times.append(timeline_of(hit.context, frame_rate).of(hit))
        else:
            times.append((row or Timeline(frame_rate, None, [hit])).of(hit))
    return times


def characters_of(result: Hypothesis) -> list[list[Span]]:
    """For each word, a span for each of its characters."""
    confidences = [token.confidence for token in result.tokens]
    return [
        [
            Span(*x[:3], math.prod([confidences[i] for i in x.tokens], start=1.0))
            for x in characters
        ]
        for characters in result._letters
    ]
