"""What a file's own bytes say of its size, where FFmpeg does not pass that on."""

import io
import os
from typing import IO, Literal

# MP3 files that were joined have their tags in the middle.
TAGS = (b"ID3", b"TAG", b"APETAGEX")
# A WAV file that was written to a pipe claims at least this size.
_UNKNOWN_SIZE = 0x7FFF0000
_ASF = bytes.fromhex("3026b2758e66cf11a6d900aa0062ce6c")
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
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
    at, end = 30, min(_number(file, 16, 8), size)
    while at < end and _bytes(file, at, 16) != _ASF_FILE_PROPERTIES:
        at += max(_number(file, at + 16, 8), 24)
    if at >= end or _number(file, at + 88, 1) & 1:  # A broadcast states no size.
        return 0
    return _number(file, at + 40, 8)


def lacks_its_end(file: IO[bytes]) -> bool:
    """Whether a WAV, CAF, VOC, WMA or WMV file is smaller than it claims."""
    head, size = _bytes(file, 0, len(_VOC)), file.seek(0, io.SEEK_END)
    for start, claim in (b"caff", _caf_size), (_VOC, _voc_size), (_ASF, _asf_size):
        if head.startswith(start):
            return size < claim(file, size)
    return size < wav_size(file)


def after_tags(file: IO[bytes], at: int, limit: int) -> int:
    """Where the tags that begin at byte `at` end. None begins from `limit` on."""
    while at < limit and (head := _bytes(file, at, 32)).startswith(TAGS):
        if head.startswith(b"ID3"):  # Its size has seven bits in each byte.
            at += 10 + sum(x << 7 * i for i, x in enumerate(reversed(head[6:10])))
        elif head.startswith(b"TAG"):
            at += 128
        else:
            at += 32 + int.from_bytes(head[12:16], "little")
    return at
