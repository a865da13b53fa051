"""What saved emissions say of themselves, in places that `numpy.load` passes over.

A note is the comment of an array's entry in a .npz file, and follows the array in a
.npy file. So it takes no name that an id might need, and is copied with its file.
"""

import json
import math
import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from tensorflow_addons_like.ctc import _checks

MONO = (0,)
_NOTE = re.compile(rb"\ntfal (\{.*)\n\Z")
_MOST_BYTES = 4096
_MOST_CHANNELS = 512  # So many fit in those bytes.


class Note(NamedTuple):
    frame_rate: float | None = None
    channels: tuple[int, ...] = MONO

    def to_bytes(self) -> bytes:
        return f"\ntfal {json.dumps(self._asdict())}\n".encode()


def checked_channels(channels: Iterable[int]) -> tuple[int, ...]:
    numbers = tuple(_checks.integer("a channel", number) for number in channels)
    is_in_range = numbers and 0 <= min(numbers) <= max(numbers) < _MOST_CHANNELS
    if not is_in_range or len(set(numbers)) < len(numbers):
        raise ValueError(
            f"channels must be different numbers from 0 to {_MOST_CHANNELS - 1}, but "
            f"are {numbers}"
        )
    return numbers


def checked(frame_rate: float | None, channels: Iterable[int]) -> Note:
    numbers = checked_channels(channels)
    if frame_rate is not None:
        frame_rate = _checks.real("frame_rate", frame_rate)
        if not 0 < frame_rate < math.inf:
            raise ValueError(f"frame_rate is {frame_rate}, but must be above 0")
    elif len(numbers) > 1:
        raise ValueError("several channels need a frame_rate, to find their turns")
    return Note(frame_rate, numbers)


def ending(data: bytes) -> Note | None:
    """The note with which `data` ends, if there is one."""
    if not (found := _NOTE.search(data)):
        return None
    try:
        fields = json.loads(found[1])
        return checked(fields["frame_rate"], fields["channels"])
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise ValueError(f"its frame rate and channels are wrong: {error}") from None


def ending_file(path: str) -> Note | None:
    with open(path, "rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - _MOST_BYTES, 0))
        return ending(file.read())
