"""Feeds text to the core's builder, and shows the progress of its stages."""

import contextlib
import io
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Set

from tensorflow_addons_like.ctc import _checks, _cores, _native, _progress
from tensorflow_addons_like.ctc.lm import _resources

SPACE = "<space>"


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
    return [SPACE if token == " " else token for token in sentence]


def _lines(file: io.TextIOBase) -> Iterator[str]:
    """Unlike the file itself, this does not read an endless line into memory."""
    limit = _native.MAX_LINE_BYTES
    for number, line in enumerate(iter(lambda: file.readline(limit + 2), ""), 1):
        if len(line) > limit and len(line.rstrip("\r\n")) > limit:
            raise ValueError(
                f"line {number} is longer than the limit of 1 MiB; "
                "put each sentence on a line of its own"
            )
        yield line


def _thresholds(prune: Iterable[int] | None) -> list[int]:
    if prune is None:
        return []
    if isinstance(prune, str | bytes | Mapping | Set) or not isinstance(
        prune, Iterable
    ):
        raise _checks.wrong_type("prune", "a list of counts, such as [0, 1, 1]", prune)
    return [_checks.integer("each of prune", count) for count in prune]


class Build:
    """A model that is counted, and is compiled when it is first needed.

    One that is larger than the memory for it can be saved without ever being held.
    """

    def __init__(
        self,
        sentences: Iterable[str | Iterable[str]],
        order: int,
        unit: str,
        prune: Iterable[int] | None,
        max_words: int | None,
        memory: int | str | None,
        progress: bool,
    ) -> None:
        self._progress = progress
        self._folder = _resources.temporary_folder()
        self._lock = threading.Lock()
        builder = _native.KneserNeyBuilder(
            _checks.integer("order", order),
            _thresholds(prune),
            None if max_words is None else _checks.integer("max_words", max_words),
            _resources.memory_budget(memory),
            os.fsencode(self._folder),
            _cores.usable(),
        )
        if isinstance(sentences, io.TextIOBase):
            sentences = _lines(sentences)
        with self._watched() as show:
            for sentence in sentences:
                if unit == "word" and isinstance(sentence, str):
                    builder.add_line(sentence.removeprefix("\ufeff"))
                else:
                    builder.add(tokenize(sentence, unit))
            self._source: _native.Estimate | _native.NgramModel = builder.count(show)
        self.counts = self._source.counts
        self.fits_in_memory = self._source.fits_in_memory

    @contextlib.contextmanager
    def _watched(self) -> Iterator[Callable[[str, float], None]]:
        """Gives a function that takes a stage's name and the share that is done."""
        layout = "{l_bar}{bar}| {elapsed}<{remaining}"
        bars: dict[str, Callable[[float], object]] = {}

        def show(stage: str, share: float) -> None:
            if stage not in bars:
                stack.close()
                bar = _progress.bar(stage, self._progress, total=1, bar_format=layout)
                bars[stage] = stack.enter_context(bar)
            bars[stage](share)

        try:
            with contextlib.ExitStack() as stack:
                yield show
        except OSError as error:
            if error.filename != self._folder:
                raise
            cause = f"{error.strerror} (set TMPDIR to choose another temporary folder)"
            raise OSError(error.errno, cause, self._folder) from None

    def model(self) -> _native.NgramModel:
        with self._lock:
            if isinstance(self._source, _native.Estimate):
                with self._watched() as show:
                    self._source = self._source.compile(show)
            return self._source

    def save(self, path: bytes) -> None:
        if isinstance(source := self._source, _native.NgramModel):
            return source.save(path)
        with self._watched() as show:
            source.save(path, show)

    def write_arpa(self, write: Callable[[bytes], object]) -> None:
        if isinstance(source := self._source, _native.NgramModel):
            return source.write_arpa(write)
        with self._watched() as show:
            source.write_arpa(write, show)
