"""Decoding an input that comes in chunks."""

import warnings
from typing import Any

from tensorflow_addons_like.ctc import _arrays, _native
from tensorflow_addons_like.ctc._lazy import Lazy
from tensorflow_addons_like.ctc._results import Hypothesis, Origin, Span, adopt


class Partial:
    """A stream's result after one chunk. Its strings are built when first read."""

    def __init__(self, partial: _native.Partial, /) -> None:
        self._partial = partial

    @Lazy
    def text(self) -> str:
        """The best text so far. What follows `stable` may still change."""
        return self._partial.text()

    @Lazy
    def stable(self) -> str:
        """The words at the start of `text` that are final."""
        return self._partial.stable()

    @Lazy
    def new_words(self) -> list[Span]:
        """The words that this chunk made final, with frames from the stream's start."""
        return [Span(*word) for word in self._partial.new_words()]

    @property
    def silent_frames(self) -> int:
        """The last frames in a row whose best class is the blank or a bare space."""
        return self._partial.silent_frames

    def __repr__(self) -> str:
        return f"Partial(text={self.text!r}, stable={self.stable!r})"


class Stream:
    """One input's search, from `Decoder.stream`. Use it from one thread at a time."""

    def __init__(
        self,
        stream: _native.Stream,
        classes: int,
        pattern: str | None,
        origin: Origin,
        /,
    ) -> None:
        self._stream = stream
        self._classes = classes
        self._pattern = pattern
        self._origin = origin
        self._frames = 0

    def feed(self, chunk: Any) -> Partial:
        """Takes the next `[time, classes]` frames, however many.

        Raises:
            ValueError: The chunk is bad, and the stream stays as it was. Or the stream
                is closed: finished, or interrupted in the middle of a chunk.
        """
        matrix = _arrays.as_matrix(chunk, self._classes)
        partial = self._stream.feed(matrix)
        self._frames += _arrays.frame_count(matrix)
        if warning := partial.warning:
            warnings.warn(warning, stacklevel=2)
        return Partial(partial)

    def flush(self) -> Partial:
        """Ends the word and makes all the text final. The model keeps its context.

        It does nothing in the middle of a pattern or of a lexicon's word, as the text
        might then never be an allowed one.
        """
        return Partial(self._stream.flush())

    def finish(self) -> Hypothesis:
        """Closes the stream, and returns its result: without a flush, `decode`'s."""
        origin = self._origin._replace(frames=self._frames)
        return adopt(self._stream.finish(), self._pattern, origin)
