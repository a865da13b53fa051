"""The n-gram language model."""

import math
import numbers
import os
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self

from tensorflow_addons_like.ctc import _files, _native, _progress
from tensorflow_addons_like.ctc.lm import _building, _cases, _model_files
from tensorflow_addons_like.ctc.lm._building import SPACE, tokenize

_LONG_SECONDS = 10


def _check_unit(unit: str) -> None:
    if unit not in ("word", "label"):
        raise ValueError(f'unit must be "word" or "label", not {unit!r}')


def _normalize(shares: Iterable[float] | None, count: int) -> list[float]:
    given = [1.0] * count if shares is None else list(shares)
    if not all(isinstance(share, numbers.Real) for share in given):
        raise TypeError(f"shares must be a list of numbers, not {shares!r}")
    if len(given) != count:
        found = f"{len(given)} share{'s' * (len(given) != 1)}"
        raise ValueError(f"there are {count} models, but {found}")
    total = sum(map(float, given))
    if not 0 < total < math.inf or min(given) < 0:
        raise ValueError(f"shares must be finite, at least 0 and not all 0: {given}")
    return [float(share) / total for share in given]


def _convert(model: _native.KenlmModel, progress: bool) -> _native.NgramModel:
    if weights := ", ".join(f"{x}={y:g}" for x, y in model.weights.items()):
        warnings.warn(
            f"the converted model lacks the scorer's weights; give a decoder {weights}",
            stacklevel=3,
        )
    if progress and (seconds := model.seconds_to_convert) > _LONG_SECONDS:
        units = ("hours", 3600), ("minutes", 60)
        unit, size = next((x for x in units if seconds >= 2 * x[1]), ("seconds", 1))
        warnings.warn(
            f"converting this KenLM file may take about {seconds / size:.0f} {unit}; "
            "a decoder can use it as it is",
            stacklevel=3,
        )
    layout = "{l_bar}{bar}| {elapsed}<{remaining}"
    with _progress.bar("Converting", progress, total=1, bar_format=layout) as show:
        return model.convert(show)


class LanguageModel:
    """An n-gram model over words or labels, from `load` or `build`, or a `mix` of some.

    It is immutable, safe to share between threads, and picklable.
    """

    __slots__ = ("__weakref__", "_parts", "_source")
    _source: _native.Model | _building.Build  # A build that did not fit in memory.
    _parts: tuple["LanguageModel", ...]  # Empty unless it is a mixture.

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise TypeError(
            "make a model with LanguageModel.load(path) or "
            "LanguageModel.build(sentences)"
        )

    @property
    def _model(self) -> _native.Model:
        source = self._source
        return source.model() if isinstance(source, _building.Build) else source

    def _set(self, model: _native.Model | _building.Build) -> None:
        self._source = model
        parts = model.models if isinstance(model, _native.Mixture) else []
        self._parts = tuple(map(LanguageModel._wrap, parts))

    def _set_mixture(
        self, parts: Sequence["LanguageModel"], shares: Sequence[float]
    ) -> None:
        self._source = _native.Mixture([part._model for part in parts], list(shares))
        self._parts = tuple(parts)

    @classmethod
    def _wrap(cls, model: _native.Model | _building.Build) -> Self:
        self = cls.__new__(cls)
        self._set(model)
        return self

    @classmethod
    def _mixture(
        cls, parts: Sequence["LanguageModel"], shares: Sequence[float]
    ) -> Self:
        self = cls.__new__(cls)
        self._set_mixture(parts, shares)
        return self

    @classmethod
    def load(
        cls,
        path: _files.Path,
        *,
        words: _model_files.Words | None = None,
        mmap: bool = False,
        progress: bool = True,
    ) -> Self:
        """Reads a model, whose kind is told by the contents and not the name.

        Args:
            path: An ARPA file, which may be compressed; a KenLM binary file; a
                scorer of DeepSpeech or Coqui; or a file from `save` or `Decoder.save`.
            words: For a scorer, or a KenLM file that was built without its words: a
                list or a text file that has them, in any order and among any others.
                No other model reads it.
            mmap: Maps a binary file and does not copy it, so that processes share
                it. Overwriting the file in place, as `cp` does, can then kill them.
            progress: Whether a load that takes over a second shows a bar, if
                standard error is a terminal.

        Raises:
            FormatError: The file is damaged or of another kind, or needs `words`.
            OSError: It cannot be read.
        """
        return cls._wrap(_model_files.read(path, words, bool(mmap), progress))

    @classmethod
    def mix(
        cls, models: Iterable["LanguageModel"], shares: Iterable[float] | None = None
    ) -> "LanguageModel":
        """Returns the linear interpolation of models of any kind and order.

        A word's probability is the sum of each model's share times its own
        probability, which is 0 for a word that only the others have. The models are
        shared, not copied.

        Args:
            models: Up to 64. A mixture stands for its models. One in another letter
                case is converted to that of the model with the most n-grams.
            shares: One for each, and equal by default. They are scaled to sum to 1.
                A model with a share of 0 is left out, and so are its words.
        """
        if isinstance(models, LanguageModel | str):
            raise TypeError("models must be a list of LanguageModel objects")
        if not (given := list(models)):
            raise ValueError("there are no models to mix")
        for model in given:
            if not isinstance(model, LanguageModel):
                kind = type(model).__name__
                raise TypeError(f"only a LanguageModel can be mixed, not a {kind}")
        pairs = [
            (part, share * inner)
            for model, share in zip(given, _normalize(shares, len(given)), strict=True)
            for part, inner in zip(model.models, model.shares, strict=True)
            if share * inner > 0
        ]
        if len(pairs) == 1:
            return pairs[0][0]
        largest = max((part for part, _ in pairs), key=lambda model: sum(model.counts))
        parts = []
        for part, _ in pairs:
            parts.append(part._in_case_of(largest))
        return cls._mixture(parts, [share for _, share in pairs])

    def _in_case_of(self, other: "LanguageModel") -> "LanguageModel":
        if (recase := _cases.needed(self._model, other._model)) is None:
            return self
        try:
            model = self._wrap(_cases.recased(self.save_arpa, recase))
            outcome = (
                "so the smaller was converted; build it in the other case to save time"
            )
        except _native.FormatError:
            model = self
            outcome = "so they do not add up; build them from text in one case"
        warnings.warn(
            f"the models spell their words in different letter cases, {outcome}",
            stacklevel=3,
        )
        return model

    @classmethod
    def build(
        cls,
        sentences: Iterable[str | Iterable[str]],
        order: int = 3,
        *,
        unit: Literal["word", "label"] = "word",
        prune: Iterable[int] | None = None,
        max_words: int | None = None,
        memory: int | str | None = None,
        progress: bool = True,
    ) -> Self:
        """Estimates a model with interpolated modified Kneser-Ney smoothing.

        Args:
            sentences: Strings or lists of tokens, or an open text file with a
                sentence on each line. Empty sentences are skipped.
            order: The length of the longest n-grams, from 1 to 32.
            unit: How a string is split: into words at white space, or for
                "label" into characters, with `<space>` between words.
            prune: A count for each length from 1, as for KenLM's lmplz. N-grams that
                occur no more often are dropped. The last count also holds for all
                longer n-grams, so `[0, 1]` drops all that occur once, but no word.
            max_words: Keeps only so many of the most frequent words, and the n-grams
                of those.
            memory: Bytes, or a size such as "4G". By default, half of what is free.
                What does not fit goes to the temporary folder. It does not change
                the model.
            progress: Whether a slow step shows a bar, if standard error is a terminal.

        Raises:
            ValueError: There are no words, a token holds white space, or a file's
                line is longer than 1 MiB.
            OSError: The temporary folder is full.
        """
        _check_unit(unit)
        if isinstance(sentences, str | bytes | os.PathLike):
            raise TypeError(
                "sentences must be a list of sentences or an open text file, "
                f"not one {type(sentences).__name__}"
            )
        build = _building.Build(
            sentences, order, unit, prune, max_words, memory, progress
        )
        return cls._wrap(build.model() if build.fits_in_memory else build)

    @property
    def order(self) -> int:
        """The length of the longest n-grams."""
        return len(self._source.counts)

    @property
    def counts(self) -> tuple[int, ...]:
        """The number of unigrams, of bigrams, and so on.

        A mixture counts each word once, and each model's longer n-grams.
        """
        return tuple(self._source.counts)

    @property
    def models(self) -> tuple["LanguageModel", ...]:
        """A mixture's models. Any other model gives just itself."""
        return self._parts or (self,)

    @property
    def shares(self) -> tuple[float, ...]:
        """The shares of `models`, which sum to 1."""
        model = self._source
        return tuple(model.shares) if isinstance(model, _native.Mixture) else (1.0,)

    def __contains__(self, token: str) -> bool:
        """Whether the model has this word or label, and so scores no `<unk>`."""
        return self._model.knows(SPACE if token == " " else token)

    def score(
        self, sentence: str | Iterable[str], *, unit: Literal["word", "label"] = "word"
    ) -> float:
        """Returns a sentence's natural log probability, with `<s>` and `</s>`.

        Args:
            sentence: A string or a list of tokens, in the model's letter case.
                The token " " stands for `<space>`.
            unit: How a string is split, as in `build`.
        """
        _check_unit(unit)
        return self._model.score(tokenize(sentence, unit))

    def compile(self, *, progress: bool = True) -> "LanguageModel":
        """Returns the same model, with each KenLM file converted to our own format.

        A probing file does not name its n-grams, so finding them takes time that
        grows with the square of the number of words.

        Args:
            progress: Whether a long wait is announced by a warning, and shown by a
                bar if standard error is a terminal.
        """
        if self._parts:
            parts = [part.compile(progress=progress) for part in self._parts]
            return self._mixture(parts, self.shares)
        if isinstance(self._source, _native.KenlmModel):
            return self._wrap(_convert(self._source, progress))
        return self

    def save(self, path: _files.Path) -> None:
        """Writes a compiled model. A failed save leaves the old file whole.

        A KenLM file goes into it as it is, and a mixture with all its models.
        """
        self._source.save(os.fsencode(path))

    def save_arpa(self, path: _files.Path) -> None:
        """Writes an ARPA file, compressed if its name ends in .gz, .bz2 or .xz.

        A KenLM file is converted first, as by `compile`. A failed save leaves the
        old file whole.

        Raises:
            ValueError: This is a mixture, which has no exact back-off form.
        """
        if self._parts:
            raise ValueError(
                "no ARPA file gives a mixture's scores; save it in the compiled "
                "format, or write each of its models"
            )
        with _files.write_atomically(path) as write:
            model = self._source
            if isinstance(model, _native.KenlmModel):
                model = _convert(model, progress=True)
            assert isinstance(model, _native.NgramModel | _building.Build)
            model.write_arpa(write)

    def __repr__(self) -> str:
        if self._parts:
            pairs = zip(self.shares, self._parts, strict=True)
            terms = " + ".join(f"{share:.3g} * {part!r}" for share, part in pairs)
            return f"<LanguageModel of {terms}>"
        return f"<LanguageModel of order {self.order} with counts {self.counts}>"

    def __getstate__(self) -> object:
        # As objects, so that the mixtures in one pickle go on sharing a model.
        return (self._parts, self.shares) if self._parts else self._model.to_bytes()

    def __setstate__(self, state: Any) -> None:
        if isinstance(state, tuple):
            self._set_mixture(*state)
        else:
            file = _native.Container.from_bytes(state, b"the pickled model")
            self._set(_native.Model.read(file))

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self
