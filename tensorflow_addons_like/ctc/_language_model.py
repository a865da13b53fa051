"""The n-gram language model."""

import io
import operator
import os
import stat
from collections.abc import Iterable, Iterator
from typing import Literal, Self

from tensorflow_addons_like.ctc import _files, _native

_SPACE = "<space>"


def _check_unit(unit: str) -> None:
    if unit not in ("word", "label"):
        raise ValueError(f'unit must be "word" or "label", not {unit!r}')


def tokenize(sentence: str | Iterable[str], unit: str) -> list[str]:
    if isinstance(sentence, str):
        # A file's first line may still have its byte order mark.
        words = sentence.removeprefix("\ufeff").split()
        if unit == "word":
            return words
        sentence = " ".join(words)
    elif isinstance(sentence, bytes | bytearray) or not isinstance(sentence, Iterable):
        raise TypeError(
            "a sentence must be a string or a list of strings, "
            f"not {type(sentence).__name__}"
        )
    return [_SPACE if token == " " else token for token in sentence]


def _lines(file: io.TextIOBase) -> Iterator[str]:
    """Unlike the file itself, this does not read an endless line into memory."""
    limit = _native.MAX_LINE_BYTES
    for number, line in enumerate(iter(lambda: file.readline(limit + 2), ""), 1):
        if len(line.rstrip("\r\n")) > limit:
            raise ValueError(
                f"line {number} is longer than the limit of 1 MiB; "
                "put each sentence on a line of its own"
            )
        yield line


def _read_model(path: _files.Path, progress: bool) -> _native.NgramModel:
    name = os.fsdecode(path)
    with open(name, "rb") as file:
        is_regular = stat.S_ISREG(os.fstat(file.fileno()).st_mode)
        if is_regular and file.peek().startswith(_native.MAGIC):
            return _native.NgramModel.read(_native.Container.open(os.fsencode(name)))
        with _files.open_text(file, name, progress=progress) as contents:
            if (start := contents.peek()).startswith(_native.MAGIC):
                size = _native.Container.size_bound(start)
                data = _files.join_until_past(contents, size)
                copy = _native.Container.from_bytes(data, os.fsencode(name))
                return _native.NgramModel.read(copy)
            parser = _native.ArpaParser(os.fsencode(name))
            for chunk in _files.chunks(contents):
                parser.feed(chunk)
    return parser.finish()


class LanguageModel:
    """A back-off n-gram model over words or labels, from `load` or `build`.

    It is immutable, safe to share between threads, and picklable.
    """

    __slots__ = ("__weakref__", "_model")
    _model: _native.NgramModel

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise TypeError(
            "make a model with LanguageModel.load(path) or "
            "LanguageModel.build(sentences)"
        )

    @classmethod
    def _wrap(cls, model: _native.NgramModel) -> Self:
        self = cls.__new__(cls)
        self._model = model
        return self

    @classmethod
    def load(cls, path: _files.Path, *, progress: bool = True) -> Self:
        """Reads a model, whose kind is told by the contents and not the name.

        Args:
            path: An ARPA file (plain, gzip, bzip2 or xz), or a file from `save`
                or from `Decoder.save`, which is mapped and not copied.
            progress: Whether a load that takes over a second shows a bar, if
                standard error is a terminal.

        Raises:
            FormatError: The file is damaged or of another kind.
            OSError: It cannot be read.
        """
        return cls._wrap(_read_model(path, progress))

    @classmethod
    def build(
        cls,
        sentences: Iterable[str | Iterable[str]],
        order: int = 3,
        *,
        unit: Literal["word", "label"] = "word",
    ) -> Self:
        """Estimates a model with interpolated modified Kneser-Ney smoothing.

        Args:
            sentences: Strings or lists of tokens, or an open text file with a
                sentence on each line. Empty sentences are skipped.
            order: The length of the longest n-grams, from 1 to 32.
            unit: How a string is split: into words at white space, or for
                "label" into characters, with `<space>` between words.

        Raises:
            ValueError: There are no words, a token holds white space, or a file's
                line is longer than 1 MiB.
        """
        _check_unit(unit)
        if isinstance(sentences, str | bytes | os.PathLike):
            raise TypeError(
                "sentences must be a list of sentences or an open text file, "
                f"not one {type(sentences).__name__}"
            )
        # The core checks the order, once it fits the core's integers.
        builder = _native.KneserNeyBuilder(
            max(-(2**63), min(operator.index(order), 2**63 - 1))
        )
        if isinstance(sentences, io.TextIOBase):
            sentences = _lines(sentences)
        for sentence in sentences:
            builder.add(tokenize(sentence, unit))
        return cls._wrap(builder.build())

    @property
    def order(self) -> int:
        """The length of the longest n-grams."""
        return len(self._model.counts)

    @property
    def counts(self) -> tuple[int, ...]:
        """The number of unigrams, of bigrams, and so on."""
        return tuple(self._model.counts)

    def __contains__(self, token: str) -> bool:
        """Whether the model has this word or label, and so scores no `<unk>`."""
        return self._model.knows(_SPACE if token == " " else token)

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

    def save(self, path: _files.Path) -> None:
        """Writes the compiled model. A failed save leaves the old file whole."""
        self._model.save(os.fsencode(path))

    def save_arpa(self, path: _files.Path) -> None:
        """Writes an ARPA file, compressed if its name ends in .gz, .bz2 or .xz.

        A failed save leaves the old file whole.
        """
        with _files.write_atomically(path) as write:
            self._model.write_arpa(write)

    def __repr__(self) -> str:
        return f"<LanguageModel of order {self.order} with counts {self.counts}>"

    def __getstate__(self) -> bytes:
        return self._model.to_bytes()

    def __setstate__(self, state: bytes) -> None:
        file = _native.Container.from_bytes(state, b"the pickled model")
        self._model = _native.NgramModel.read(file)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self
