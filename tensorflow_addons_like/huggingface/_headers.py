"""What a file's own bytes say of its size, where FFmpeg does not pass that on."""

import io
import os
import re
from typing import IO, Literal

# MP3 files that were joined have their tags in the middle.
TAGS = (b"ID3", b"TAG", b"APETAGEX")
# Noise has a "TAG" now and then, but no year 90 bytes after it.
_TAG = re.compile(rb"ID3[\2-\4]\0|TAG(?=.{90}[\0 0-9]{4})|APETAGEX", re.DOTALL)
# A hole may be of any size, but the tags of a join begin within so many bytes.
_MOST_SEARCHED_BYTES = 1 << 20
# A WAV file that was written to a pipe claims at least this size.
_UNKNOWN_SIZE = 0x7FFF0000
_ASF = bytes.fromhex("3026b2758e66cf11a6d900aa0062ce6c")
_VOC = b"Creative Voice File\x1a"


def _bytes(file: IO[bytes], at: int, count: int) -> bytes:
    """It leaves the file's position to FFmpeg."""
    return os.pread(file.fileno(), count, at)


def _number(
    file: IO[bytes], at: int, count: int, order: Literal["little", "big"] = "little"
) -> int:
    return int.from_bytes(_bytes(file, at, count), order)


def wav_size(file: IO[bytes]) -> int:
    """The bytes that a WAV file claims to have, or 0."""
    head = _bytes(file, 0, 24)
    field = {b"RIFF": head[4:8], b"riff": head[16:24]}.get(head[:4], b"")
    size = int.from_bytes(field, "little")
    return size if size < _UNKNOWN_SIZE else 0


def _caf_size(file: IO[bytes], size: int) -> int:
    at = 8
    while at + 12 <= size:
        kind, length = _bytes(file, at, 4), _number(file, at + 4, 8, "big")
        at += 12 + length
        if kind == b"data":  # One that was written to a pipe has a length of -1.
            return at if length < 1 << 63 else 0
    return 0


def _voc_size(file: IO[bytes], size: int) -> int:
    # Some programs state a wrong length, but they still end with the last block, a 0.
    if _bytes(file, size - 1, 1) == b"\0":
        return 0
    at = _number(file, len(_VOC), 2)
    while at < size and (block := _number(file, at, 4)) & 0xFF:
        at += 4 + (block >> 8)
    return at


def _asf_size(file: IO[bytes], size: int) -> int:
    # Where the packets end. The stated size of the whole goes stale as tags are edited.
    at = min(_number(file, 16, 8), size)
    return at + _number(file, at + 16, 8)


def lacks_its_end(file: IO[bytes]) -> bool:
    """Whether a WAV, CAF, VOC, WMA or WMV file is smaller than it claims."""
    head, size = _bytes(file, 0, len(_VOC)), file.seek(0, io.SEEK_END)
    for start, claim in (b"caff", _caf_size), (_VOC, _voc_size), (_ASF, _asf_size):
        if head.startswith(start):
            return size < claim(file, size)
    return size < wav_size(file)


def end_of_tags(file: IO[bytes], start: int, stop: int) -> int:
    """Where the tags that begin between these bytes end, or 0."""
    end = 0
    searched = _bytes(file, start, min(stop - start, _MOST_SEARCHED_BYTES))
    for tag in _TAG.finditer(searched):
        at = start + tag.start()
        if tag[0] == b"TAG":
            size = 128
        elif tag[0] == b"APETAGEX":  # A flag tells a header from a footer.
            size = 32 + _number(file, at + 12, 4) * (_number(file, at + 23, 1) >> 5 & 1)
        else:  # Its size has seven bits in each byte.
            digits = reversed(_bytes(file, at + 6, 4))
            size = 10 + sum(x << 7 * i for i, x in enumerate(digits))
        end = max(end, at + size)
    return end
