"""Sound as blocks of one channel at a chosen rate, from a file or an array."""

import contextlib
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]

_BLOCK = 1 << 16
# How libsndfile's log tells of a missing end. A WAV file that was written to a pipe
# claims a length of ten digits, and is whole.
_CUT_SHORT = re.compile(
    r"(data|SSND) : [1-9]\d{0,8} \(should be|lacks an end-of-stream"
)


class Sound(NamedTuple):
    blocks: Iterable[Samples]  # Each [samples, channels].
    rate: float
    seconds: float  # As the header says, so only for showing progress.


@contextlib.contextmanager
def from_file(path: str) -> Iterator[Sound]:
    import soundfile

    class Forward(soundfile.SoundFile):  # type: ignore[misc]
        def seekable(self) -> bool:
            """Or soundfile seeks after each block, which upsets the MP3 decoder."""
            return False

    def blocks() -> Iterator[Samples]:
        count = 0
        while len(block := file.read(_BLOCK, "float32", always_2d=True)):
            count += len(block)
            yield block
        is_short = file.format == "MP3" and count < 0.98 * file.frames
        if is_short or _CUT_SHORT.search(file.extra_info):
            seconds = count / file.samplerate
            message = (
                f"{path} seems to be cut short; its first {seconds:.1f} s are used"
            )
            warnings.warn(message, stacklevel=1)

    if not os.path.exists(path) or not os.access(path, os.R_OK) or os.path.isdir(path):
        open(path, "rb").close()  # Python names the cause, and libsndfile does not.
    try:
        file = Forward(os.fsencode(path))
    except (soundfile.SoundFileError, TypeError):  # The second is for a .raw file.
        raise ValueError(
            f"{path}: this is no WAV, FLAC, MP3 or Ogg file, or it is damaged. "
            "ffmpeg converts other kinds"
        ) from None
    with file:
        try:
            yield Sound(blocks(), file.samplerate, file.frames / file.samplerate)
        except soundfile.LibsndfileError as error:
            cause = error.error_string.removeprefix("Error : ")
            raise ValueError(f"{path}: it is cut short or damaged: {cause}") from None


def from_array(samples: Any, rate: float) -> Sound:
    if hasattr(samples, "detach"):
        samples = samples.detach().cpu()
    array = np.asarray(samples)
    if array.dtype.kind not in "fiu" or array.ndim not in (1, 2):
        raise ValueError(
            "audio must be a path, or real samples with at most an axis for channels, "
            f"but is {array.dtype} of shape {array.shape}"
        )
    if not 0 < rate < np.inf:
        raise ValueError(f"sample_rate is {rate}, but must be above 0")
    array = np.atleast_2d(array)
    # soundfile puts the time first, and torchaudio the channels.
    array = array.T if array.shape[0] < array.shape[1] else array
    zero, scale = 0.0, 1.0
    if array.dtype.kind != "f":
        limits = np.iinfo(array.dtype if array.itemsize < 8 else np.int16)
        zero = (limits.min + limits.max + 1) / 2
        scale = limits.max + 1 - zero
    blocks = (
        (array[start : start + _BLOCK].astype(np.float32) - zero) / scale
        for start in range(0, array.size and len(array), _BLOCK)
    )
    return Sound(blocks, rate, len(array) / rate)


def mono(sound: Sound, rate: int) -> Iterator[Samples]:
    """The mean of the channels, resampled."""
    import soxr

    resampler = soxr.ResampleStream(sound.rate, rate, 1) if sound.rate != rate else None
    for block in sound.blocks:
        if not np.isfinite(block).all():
            raise ValueError("a sample is NaN or infinite")
        mean = block.mean(axis=1)
        yield resampler.resample_chunk(mean) if resampler else mean
    if resampler:
        yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


def windows(blocks: Iterable[Samples], size: int, hop: int) -> Iterator[Samples]:
    """Windows that start `hop` apart. The last ends the sound, and adds to it."""
    held = np.zeros(0, np.float32)
    for block in blocks:
        held = np.concatenate([held, block])
        while len(held) > size:
            yield held[:size]
            held = held[hop:]
    if not len(held):
        raise ValueError("there is no sound in it")
    yield held
