"""The decoder."""

import itertools
import os
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Self

from tensorflow_addons_like.ctc import (
    _arrays,
    _checks,
    _cores,
    _direction,
    _hotword,
    _native,
    _options,
    _results,
    _top_k,
)
from tensorflow_addons_like.ctc._hotword import Hotwords
from tensorflow_addons_like.ctc._lexicon import Pronunciations
from tensorflow_addons_like.ctc._results import Hypothesis, Span
from tensorflow_addons_like.ctc._stream import Stream
from tensorflow_addons_like.ctc.align import _alignment, _finding
from tensorflow_addons_like.ctc.lattice._lattice import Lattice
from tensorflow_addons_like.ctc.lm._language_model import LanguageModel
from tensorflow_addons_like.ctc.spoken import _for_labels


def _thread_count(num_threads: int | None) -> int:
    if num_threads is None:
        return _cores.usable()
    count = _checks.integer("num_threads", num_threads)
    if count < 1:
        raise ValueError(
            f"num_threads is {count}, but must be at least 1, or None for all cores"
        )
    return count


class Decoder:
    """Turns a CTC model's emissions into text. Immutable, thread-safe and picklable.

    Emissions are anything that converts to a `[time, classes]` array, or a `TopK`.
    Every method that decodes takes `hotwords`, which add to the decoder's.

    Args:
        labels: One string per class, or a mapping from label to class index.
        blank: The blank's index, negative from the end. None takes the first that is
            present of "", <blank>, <blk>, <pad>, [pad] and <ctc>.
        word_boundary: A separator label, a piece marker (such as ▁, ## or @@), "auto",
            or None, which makes each label a word.
        joiner: Written between the labels of a word, as " " for phones.
        direction: "rtl" if the frames run from left to right across text that is read
            from the right. All texts, given or returned, are in logical order.
        frame_rate: The model's frames a second, for whatever gives times in seconds.
        language: A code such as "en" or "pt-BR". Where the labels lack digits, numbers
            and signs in a written text then count as they are spoken.
        lm: The language model.
        lm_unit: Whether the model's tokens are words or labels.
        lm_weight: The model's share in the score. None follows the labels.
        word_bonus: Added per unit. None follows the labels, and is 0 without a model.
        unknown_penalty: Taken from the model's score for each unit that it lacks.
        vocabulary: If given, only these words may come out.
        vocabulary_allows: Lets "punctuation" or "numbers" stand beside them.
        pattern: A regular expression that the whole text must match.
        lexicon: For labels that are phones: a file, or a mapping from each word to its
            pronunciations, as {"red": [["R", "EH", "D"]]}. Texts are then its words.
        hotwords: Phrases or `Hotword`s to favour, or a mapping from them to weights.
        hotword_weight: The weight of a phrase that has none of its own. "auto" gives
            each one from its length, the list's, and what the model charges for it.
        beam_width: The most hypotheses kept after a frame.
        beam_margin: Drops hypotheses this far under the best. Negative is off.
        label_selection_size: Only this many of a frame's best labels count. 0 is off.
        label_selection_margin: Labels this far under a frame's best do not count.
            Negative is off.
        input_type: "logits" (log-probabilities too), "probabilities", or "auto" to tell
            from each item's values.
    """

    __slots__ = (
        "__weakref__",
        "_aligner",
        "_classes",
        "_core",
        "_finder",
        "_frame_rate",
        "_language",
        "_pattern",
    )

    def __init__(
        self,
        labels: Sequence[str] | Mapping[str, int],
        *,
        blank: int | None = None,
        word_boundary: str | None = "auto",
        joiner: str = "",
        direction: Literal["ltr", "rtl"] = "ltr",
        frame_rate: float | None = None,
        language: str | None = None,
        lm: LanguageModel | None = None,
        lm_unit: Literal["word", "label"] = "word",
        lm_weight: float | None = None,
        word_bonus: float | None = None,
        unknown_penalty: float = 0.0,
        vocabulary: Iterable[str] | None = None,
        vocabulary_allows: Iterable[Literal["punctuation", "numbers"]] = (),
        pattern: str | re.Pattern[str] | None = None,
        lexicon: Mapping[str, Pronunciations] | str | os.PathLike[str] | None = None,
        hotwords: Hotwords | None = (),
        hotword_weight: float | Literal["auto"] = "auto",
        beam_width: int = 32,
        beam_margin: float = 10.0,
        label_selection_size: int = 32,
        label_selection_margin: float = 7.0,
        input_type: Literal["auto", "logits", "probabilities"] = "auto",
    ) -> None:
        options = {
            name: value for name, value in locals().items() if name in _options.NAMES
        }
        self._build(_native.DecoderSpec(), options, similar=None)

    def _build(
        self,
        spec: _native.DecoderSpec,
        options: dict[str, Any],
        similar: _native.Decoder | None,
    ) -> None:
        _options.apply(options, spec)
        self._adopt(_native.Decoder(spec, similar))
        known = [] if similar is None else similar.warnings()
        for warning in self._core.warnings():
            if warning not in known:
                warnings.warn(warning, stacklevel=3)

    def _adopt(self, core: _native.Decoder) -> None:
        spec = core.spec()
        self._language = spec.language
        self._core = core
        self._aligner: _alignment.Aligner | None = None
        self._finder: _finding.Finder | None = None
        self._classes = len(spec.labels)
        self._frame_rate = spec.find_frame_rate()
        source = "" if spec.pattern is None else spec.pattern.source
        self._pattern = source if "(?P<" in source else None

    @property
    def labels(self) -> list[str]:
        """One string per class."""
        return self._core.spec().labels.names

    @property
    def frame_rate(self) -> float | None:
        """Frames a second, or None if nothing tells.

        Without the option it is 50 for wav2vec2's kind of labels: letters, with "|"
        between words. `options["frame_rate"]` is then still None.
        """
        return self._frame_rate

    @property
    def options(self) -> dict[str, Any]:
        """A copy of every keyword option, with `blank` and `word_boundary` as found."""
        return _options.read(self._core.spec())

    def with_options(self, **options: Any) -> Self:
        """Returns a decoder with these options changed, on the same model."""
        if unknown := options.keys() - _options.NAMES:
            raise TypeError(f"a decoder has no option {min(unknown)!r}")
        spec = self._core.spec()
        _options.complete_label_options(options, spec.labels)
        other = type(self).__new__(type(self))
        other._build(spec, options, similar=self._core)
        return other

    def _rows(self, hotwords: Hotwords | None) -> list[_hotword.HotwordRow]:
        rows = _hotword.hotword_rows(hotwords)
        spoken = _for_labels.of_decoder(self) if rows else None
        return rows if spoken is None else spoken.hotwords(rows)

    def _compile(self, hotwords: Hotwords | None) -> _native.Hotwords | None:
        if hotwords is None:
            return None
        compiled = self._core.compile_hotwords(self._rows(hotwords))
        if compiled is not None and compiled.warning:
            warnings.warn(compiled.warning, stacklevel=3)
        return compiled

    def top_k(self, emissions: Any, k: int | None = None) -> _arrays.TopK:
        """Returns each frame's blank and then its best classes, k in all.

        It runs in the array's own library, on its device. A bad frame, which may be
        padding, becomes NaN, and is refused only when it is decoded.

        Args:
            emissions: `[..., time, classes]`.
            k: None takes as many as this decoder can ever need. With fewer, a call
                warns if the classes that were left out could change its result.
        """
        count = self._core.covering_k() if k is None else _checks.integer("k", k)
        if count < 1:
            raise ValueError(f"k is {count}, but must be at least 1")
        spec, classes = self._core.spec(), self._classes
        return _top_k.top_k(
            emissions,
            min(count, classes),
            classes,
            spec.labels.blank,
            spec.input_type.name,
        )

    def decode(self, emissions: Any, *, hotwords: Hotwords | None = None) -> Hypothesis:
        """Returns the best hypothesis for `[time, classes]`."""
        matrix = _arrays.as_matrix(emissions, self._classes)
        result = self._core.decode(matrix, self._compile(hotwords))
        return _results.adopt(result, self._pattern, self._origin(matrix))

    def decode_nbest(
        self, emissions: Any, n: int, *, hotwords: Hotwords | None = None
    ) -> list[Hypothesis]:
        """Returns up to `n` distinct texts from the final beam, best first."""
        matrix = _arrays.as_matrix(emissions, self._classes)
        count = _checks.integer("n", n)
        results = self._core.decode_nbest(matrix, count, self._compile(hotwords))
        return _results.adopt_lists([results], self._pattern, [self._origin(matrix)])[0]

    def lattice(self, emissions: Any, hotwords: Hotwords | None = None) -> Lattice:
        """Searches as `decode` does, and keeps the rivals that it would discard."""
        matrix = _arrays.as_matrix(emissions, self._classes)
        compiled = self._compile(hotwords)
        best, lattice, order = _direction.lattice(self._core, matrix, compiled)
        decoded = _results.adopt(best, self._pattern, self._origin(matrix))
        return Lattice(decoded, lattice.contents, self._pattern, order, self.frame_rate)

    def find(
        self, emissions: Any, phrases: _finding.Phrases, threshold: float = 0.5
    ) -> list[Span]:
        """Returns where the phrases were spoken, by time.

        Args:
            emissions: `[time, classes]`.
            phrases: As hotwords are given. A hit's text is the phrase as written.
                For a compiled regular expression, it is the text that matched.
            threshold: The least confidence of a hit, which is its probability.
        """
        matrix = _arrays.as_matrix(emissions, self._classes)
        finder = self._finder = _finding.finder_for(self._core, phrases, self._finder)
        for warning in finder.warnings:
            warnings.warn(warning, stacklevel=2)
        result, hits = finder.find(matrix, threshold)
        _results.adopt(result)  # It may warn of the input.
        return hits

    def decode_batch(
        self,
        batch: Any,
        lengths: Any = None,
        *,
        num_threads: int | None = None,
        hotwords: Hotwords | None = None,
        item_hotwords: Iterable[Hotwords | None] | None = None,
    ) -> list[Hypothesis]:
        """Returns each item's best hypothesis.

        Args:
            batch: A list of `[time, classes]`, or a padded `[batch, time, classes]`.
            lengths: Each item's number of frames. The rest is never read. None drops
                the last frames of a padded item if each is filled with one value.
            num_threads: None uses every core.
            hotwords: For all the items.
            item_hotwords: For each item, a list of its own or None. They add to those.
        """
        results, origins = self._decode_items(
            batch, lengths, None, hotwords, item_hotwords, num_threads
        )
        best = (best for (best,) in results)
        return list(map(_results.adopt, best, itertools.repeat(self._pattern), origins))

    def decode_batch_nbest(
        self,
        batch: Any,
        n: int,
        lengths: Any = None,
        *,
        num_threads: int | None = None,
        hotwords: Hotwords | None = None,
        item_hotwords: Iterable[Hotwords | None] | None = None,
    ) -> list[list[Hypothesis]]:
        """Returns each item's `decode_nbest`. The arguments are `decode_batch`'s."""
        count = _checks.integer("n", n)
        results, origins = self._decode_items(
            batch, lengths, count, hotwords, item_hotwords, num_threads
        )
        return _results.adopt_lists(results, self._pattern, origins)

    def _origin(self, matrix: _arrays.Input) -> _results.OriginFields:
        return _arrays.frame_count(matrix), self._language, self._frame_rate

    def _decode_items(
        self,
        batch: Any,
        lengths: Any,
        nbest: int | None,
        hotwords: Hotwords | None,
        item_hotwords: Iterable[Hotwords | None] | None,
        num_threads: int | None,
    ) -> tuple[list[list[_native.Result]], list[_results.OriginFields]]:
        by_item = None
        if item_hotwords is not None:
            lists = _hotword.item_hotword_lists(item_hotwords)
            by_item = list(map(self._rows, lists))
        compiled = self._core.compile_for_batch(self._rows(hotwords), by_item)
        if compiled.warning:
            warnings.warn(compiled.warning, stacklevel=3)
        items = _arrays.as_batch(batch, self._classes)
        rest = (
            _arrays.as_lengths(lengths),
            nbest,
            compiled,
            _thread_count(num_threads),
        )
        if isinstance(items, list):
            results = self._core.decode_list(items, *rest)
        else:
            results = self._core.decode_padded(items, *rest)
        counts = rest[0] or _arrays.frame_counts(items)
        return results, [(x, self._language, self._frame_rate) for x in counts]

    def align(
        self,
        emissions: Any,
        text: str,
        *,
        strict: bool = False,
        free_ends: bool = False,
    ) -> Hypothesis:
        """Returns the best alignment of `text`, whose words come back as written.

        Only the labels, a lexicon, `language` and `input_type` count. The score is
        one path's.

        Args:
            emissions: `[time, classes]`.
            text: May have capitals and punctuation that the labels lack.
            strict: Makes an error of a word that cannot be spelled or of a passage
                that is on one side only. Otherwise such words have `aligned` false.
            free_ends: Expects speech that the text lacks at both ends of the audio, so
                that it gets no warning and does not lower the score.

        Raises:
            ValueError: The text is too long for the frames.
        """
        matrix = _arrays.as_matrix(emissions, self._classes)
        if self._aligner is None:
            self._aligner = _alignment.Aligner(self._core.spec())
        orders = _direction.in_likely_orders(self._core, matrix)
        alignment, notes = self._aligner.align_best(orders, text, strict, free_ends)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return _results.set_origin(
            _results.with_script(alignment, text), self._origin(matrix)
        )

    def stream(
        self, *, hotwords: Hotwords | None = None, flush_after: int | None = None
    ) -> Stream:
        """Starts to decode an input that comes in chunks.

        Args:
            hotwords: For this stream, on top of the decoder's.
            flush_after: So many frames of silence make all the text final.
        """
        if flush_after is not None:
            flush_after = _checks.integer("flush_after", flush_after)
        stream = _native.Stream(self._core, self._compile(hotwords), flush_after)
        origin = _results.Origin(0, self._language, self._frame_rate)
        return Stream(stream, self._classes, self._pattern, origin)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes labels, options, hotwords and model to one file, atomically."""
        self._core.save(os.fsencode(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, mmap: bool = False) -> Self:
        """Reads a file from `save`.

        Args:
            mmap: Maps the file and does not copy it, so that processes share its
                model. Overwriting the file in place, as `cp` does, can then kill them.

        Raises:
            FormatError: The file is damaged or of another kind.
            OSError: It cannot be read.
        """
        self = cls.__new__(cls)
        file = _native.Container.open(os.fsencode(path), bool(mmap))
        self._adopt(_native.Decoder.read(file))
        return self

    @classmethod
    def from_pretrained(
        cls,
        source: str | os.PathLike[str],
        *,
        add_blank: Literal["first", "last"] | None = None,
        add_space: bool = False,
        language: str | None = None,
        classes: int | None = None,
        mmap: bool = False,
        **options: Any,
    ) -> Self:
        """Makes the decoder for a model, from the files that its toolkit wrote.

        Args:
            source: A file of labels, a model's folder, a name on the Hugging Face
                hub, or a file from `save`. A folder's `language_model/` is used with
                its weights, unless `lm` is given; `lm=None` leaves it out.
            add_blank: Where the blank goes, if the labels leave it out.
            add_space: Appends a space to the labels, as PaddleOCR does.
            language: The constructor's. It also picks among the labels of a model for
                many languages. None takes the one that the model's files name.
            classes: The emissions' number of classes. It decides where a file can be
                read in two ways, as when an empty line may be a class.
            mmap: As for `load`, for a saved decoder or a folder's language model.
            **options: The constructor's, which replace those that the files give.
        """
        from tensorflow_addons_like.ctc.io import _pretrained

        name = os.fsdecode(source)
        reading = _pretrained.Reading(add_blank, add_space, language, classes)
        if _pretrained.is_saved_decoder(name, reading):
            decoder = cls.load(name, mmap=mmap)
            options |= {} if language is None else {"language": language}
            return decoder.with_options(**options) if options else decoder
        return _pretrained.build(cls, name, reading, options, mmap)

    def __getstate__(self) -> bytes:
        """The bytes of the file that `save` writes."""
        return self._core.to_bytes()

    def __setstate__(self, state: bytes) -> None:
        file = _native.Container.from_bytes(state, b"the stored decoder")
        self._adopt(_native.Decoder.read(file))

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        spec = self._core.spec()
        model = "no model" if spec.lm is None else f"a {spec.lm_unit.name} model"
        return f"<Decoder of {self._classes} labels, with {model}>"
