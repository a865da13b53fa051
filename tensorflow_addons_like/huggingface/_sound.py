"""Sound as blocks of samples, and their way to the rate that a model takes."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]

BLOCK = 1 << 16


class Sound(NamedTuple):
    # Gives [samples, channels] and their rate, from the start at each call.
    read: Callable[[], Iterator[tuple[Samples, float]]]
    channels: int
    seconds: float  # As the header says, so only for showing progress.


def check_rate(rate: float) -> float:
    if not 0 < rate < np.inf:
        raise ValueError(f"sample_rate is {rate}, but must be above 0")
    return rate


def as_array(samples: Any) -> NDArray[Any]:
    if hasattr(samples, "detach"):
        samples = samples.detach().cpu()
    array = np.asarray(samples)
    if array.dtype.kind not in "fiu" or array.ndim not in (1, 2):
        raise ValueError(
            "audio must be real samples with at most an axis for channels, "
            f"but is {array.dtype} of shape {array.shape}"
        )
    return array


def as_floats(array: NDArray[Any]) -> Samples:
    """Integers are scaled by their type. Python's own are taken for 16 bits."""
    floats = array.astype(np.float32)
    if array.dtype.kind != "f":
        limits = np.iinfo(array.dtype if array.itemsize < 8 else np.int16)
        zero = (limits.min + limits.max + 1) / 2
        floats = (floats - zero) / (limits.max + 1 - zero)
    if not np.isfinite(floats).all():
        raise ValueError("a sample is NaN or infinite")
    return floats


def from_array(samples: Any, rate: float) -> Sound:
    array = np.atleast_2d(as_array(samples))
    # soundfile puts the time first, and torchaudio the channels.
    array = array.T if array.shape[0] < array.shape[1] else array
    if not array.size:
        raise ValueError("there is no sound in it")

    def read() -> Iterator[tuple[Samples, float]]:
        for start in range(0, len(array), BLOCK):
            yield as_floats(array[start : start + BLOCK]), rate

    return Sound(read, array.shape[1], len(array) / check_rate(rate))


class Resampler:
    """Takes [samples, channels] whose rate may change, as in files that were joined."""

    def __init__(self, rate: int, channels: int) -> None:
        self._rate, self._channels = rate, channels
        self._from: float = rate
        self._stream: Any = None

    def feed(self, block: Samples, rate: float) -> Samples:
        import soxr

        if rate == self._from:
            return self._stream.resample_chunk(block) if self._stream else block
        rest, self._from = self.finish(), rate
        if rate != self._rate:
            self._stream = soxr.ResampleStream(rate, self._rate, self._channels)
        return np.concatenate([rest, self.feed(block, rate)])

    def finish(self) -> Samples:
        nothing = np.zeros((0, self._channels), np.float32)
        stream, self._stream = self._stream, None
        return stream.resample_chunk(nothing, last=True) if stream else nothing


def resampled(sound: Sound, rate: int) -> Iterator[Samples]:
    resampler = Resampler(rate, sound.channels)
    for block, own_rate in sound.read():
        yield resampler.feed(np.ascontiguousarray(block), own_rate)
    yield resampler.finish()


def in_blocks(parts: Iterable[Samples], size: int) -> Iterator[Samples]:
    """The same samples in blocks of `size`. The last may be shorter."""
    held: list[Samples] = []
    count = 0
    for part in parts:
        held.append(part)
        count += len(part)
        if count >= size:
            joined, whole = np.concatenate(held), count - count % size
            yield from (joined[start : start + size] for start in range(0, whole, size))
            held, count = [joined[whole:]], count - whole
    if count:
        yield np.concatenate(held)
