"""Reads the sound of any file that FFmpeg knows, and says where some of it is lost."""

import contextlib
import io
import shutil
import sys
import tempfile
import warnings
from collections.abc import Generator, Iterator
from typing import IO, Any

import numpy as np

from tensorflow_addons_like.huggingface import _headers, _links, _sound
from tensorflow_addons_like.huggingface._sound import Samples

# Timestamps are rounded, and encoders pad a file's ends by up to a few packets.
_LEAST_GAP_SECONDS = 0.05
_LEAST_SHORTFALL_SECONDS = 0.3
# A longer leap is a new clock and no loss. Filling it could take any memory.
_LONGEST_GAP_SECONDS = 600
# These have no timestamps. FFmpeg counts their packets, and so passes over a hole.
_BARE_FORMATS = ("mp3", "aac", "ac3", "eac3")
_MOST_TAG_BYTES = 16384
# After a file that was cut, the next one's tag begins inside a packet.
_MOST_PACKET_BYTES = 8192


def _open_file(path: str) -> IO[bytes]:
    # Unbuffered, so that a read from a pipe does not wait for more than has come.
    if path == "-":
        return open(sys.stdin.fileno(), "rb", buffering=0, closefd=False)
    return open(path, "rb", buffering=0)


@contextlib.contextmanager
def _open_track(file: Any, path: str) -> Iterator[Any]:
    import av

    # A playlist must not make FFmpeg open other files, or the network.
    options = {"protocol_whitelist": "none"}
    if isinstance(file, _links.Link):
        options["probesize"] = "4096"  # It would listen for seconds before it begins.
    elif file.seek(0, io.SEEK_END):
        file.seek(0)
    else:
        raise ValueError(f"{path}: the file is empty")
    try:
        container = av.open(
            file, "r", container_options=options, metadata_errors="replace"
        )
        if container.format.name == "aac" and not isinstance(file, _links.Link):
            # Its parser gives packets the positions that they would have with no hole.
            container.close()
            file.seek(0)
            options["fflags"] = "+noparse"
            container = av.open(
                file, "r", container_options=options, metadata_errors="replace"
            )
    except (av.FFmpegError, OSError) as error:
        raise ValueError(
            f"{path}: this is no recording that FFmpeg reads, or it is cut short or "
            f"damaged: {error.strerror}"
        ) from None
    with container:
        track = container.streams.best("audio")
        if track is None or track.codec_context is None:
            raise ValueError(f"{path}: it has no sound that FFmpeg reads")
        track.codec_context.thread_count = 1  # Threads would hide a bad packet.
        yield track


class _Reading:
    """One pass over a track. A gap is filled with silence, so that times hold."""

    def __init__(
        self, file: IO[bytes] | _links.Link, track: Any, channels: int
    ) -> None:
        is_bare = track.container.format.name in _BARE_FORMATS
        self._bare_file = None if isinstance(file, _links.Link) or not is_bare else file
        self._next_byte = 0  # After the last packet that had sound.
        self._end_of_tags = 0
        self._heard_bytes, self._heard_seconds = 0, 0.0
        self._track, self._channels = track, channels
        self._start = (track.container.start_time or 0) / 1e6
        self._bit_rate = track.codec_context.bit_rate  # Decoding changes it.
        self._other_tracks_end = 0.0
        self.bytes = 0
        self.seconds = 0.0
        self.damage: list[float] = []  # Its places, in seconds.

    def _has_tags(self, start: int | None, count: int) -> bool:
        """Whether these bytes of a bare file are at a join, where nothing is lost."""
        if self._bare_file is None or start is None:
            return False
        first = max(start - _MOST_PACKET_BYTES, 0)
        end = _headers.end_of_tags(self._bare_file, first, start + count)
        self._end_of_tags = max(self._end_of_tags, end)
        return self._end_of_tags > start

    def _hole_before(self, packet: Any, frames: list[Any]) -> float:
        """The seconds that a bare file has lost, at its mean bit rate so far."""
        if self._bare_file is None or packet.pos is None or not frames:
            return 0.0
        seconds, lost = 0.0, packet.pos - self._next_byte
        if self._heard_bytes and lost > 0 and not self._has_tags(self._next_byte, lost):
            seconds = lost * self._heard_seconds / self._heard_bytes
        self._next_byte = packet.pos + packet.size
        self._heard_bytes += packet.size
        self._heard_seconds += sum(x.samples / x.sample_rate for x in frames)
        return seconds

    def _frames(self) -> Iterator[tuple[Any, float]]:
        """Each with the seconds that a bare file has lost before it."""
        import av

        try:
            for packet in self._track.container.demux():
                if packet.stream.index != self._track.index:
                    end = (
                        (packet.pts or 0) + (packet.duration or 0)
                    ) * packet.time_base
                    self._other_tracks_end = max(self._other_tracks_end, float(end))
                    continue
                self.bytes += packet.size
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    is_join = self._has_tags(packet.pos, packet.size)
                    if not is_join and not bytes(packet).startswith(_headers.TAGS):
                        self.damage.append(self.seconds)
                    continue
                hole = self._hole_before(packet, frames)
                yield from ((x, 0.0 if i else hole) for i, x in enumerate(frames))
        except av.FFmpegError:
            self.damage.append(self.seconds)

    def __iter__(self) -> Iterator[tuple[Samples, float]]:
        import av

        due = self._start
        kind = None
        for frame, hole in self._frames():
            rate, own = frame.sample_rate, frame.layout.nb_channels
            is_timed = frame.time is not None and (
                self._bare_file is None or not self.seconds
            )
            start = frame.time if is_timed else due + hole
            if _LEAST_GAP_SECONDS < start - due < _LONGEST_GAP_SECONDS:
                if self.seconds:  # A film's sound may begin after its picture.
                    self.damage.append(self.seconds)
                yield from self._silence(round((start - due) * rate), rate)
            due = start + frame.samples / rate
            if kind != (kind := (frame.format.name, frame.layout.name, rate)):
                converter = av.AudioResampler("flt", frame.layout, rate)
            for floats in converter.resample(frame):
                block = _sound.as_floats(floats.to_ndarray().reshape(-1, own))
                if own != self._channels:
                    block = block.mean(axis=1, keepdims=True).repeat(self._channels, 1)
                self.seconds += len(block) / rate
                yield block, rate

    def _silence(self, count: int, rate: int) -> Iterator[tuple[Samples, float]]:
        self.seconds += count / rate
        for left in range(count, 0, -_sound.BLOCK):
            yield np.zeros((min(left, _sound.BLOCK), self._channels), np.float32), rate

    def is_shorter_than_stated(self) -> bool:
        stated, found = _stated_seconds(self._track), self.seconds
        if not self._track.duration or self._track.container.format.name == "asf":
            # Then the file states only when its longest track ends.
            found = max(self._start + found, self._other_tracks_end)
        # Where no header tells the length, FFmpeg guesses it from the first bit rate.
        guess = 8 * self.bytes / self._bit_rate if self._bit_rate else 0
        is_guess = abs(stated - guess) < 0.02 * stated
        return not is_guess and found < stated - _LEAST_SHORTFALL_SECONDS


def _stated_seconds(track: Any) -> float:
    if track.duration:
        return float(track.duration * track.time_base)
    return float(track.container.duration or 0) / 1e6


def _losses(
    file: IO[bytes] | _links.Link, track: Any, reading: _Reading, start: float
) -> Iterator[str]:
    """Of a link that began at `start` seconds."""
    end = start + reading.seconds
    if (tracks := len(track.container.streams.audio)) > 1:
        yield f"has {tracks} sound tracks, and only its main one is used"
    inner = [x for x in reading.damage if x < reading.seconds]
    if places := list(dict.fromkeys(f"{start + x:.1f}" for x in inner)):
        more = f" and {len(places) - 3:,} more places" * (len(places) > 3)
        yield f"is damaged, and lacks sound at {', '.join(places[:3])} s{more}"
    # FFmpeg takes the length of Ogg and WAV from what there is of the file.
    if isinstance(file, _links.Link):
        claimed, unread, lacks_its_end = 0, 0, file.lacks_its_end
    else:
        claimed = _headers.wav_size(file)
        unread = file.seek(0, io.SEEK_END) - claimed
        lacks_its_end = _headers.lacks_its_end(file)
    is_short = not inner and reading.is_shorter_than_stated()
    if is_short or inner != reading.damage or lacks_its_end:
        yield f"seems to be cut short at {end:.1f} s"
    # It was joined to another, or its recorder never updated its header.
    if reading.bytes < claimed and unread > _MOST_TAG_BYTES:
        yield (
            f"ends at {end:.1f} s by its header, and {unread:,} more bytes are not read"
        )


def _raise_interruption(link: IO[bytes] | _links.Link) -> None:
    if isinstance(link, _links.Link) and link.interruption:
        raise link.interruption from None


def _read(
    file: IO[bytes], path: str, channels: int | None, *, warns: bool
) -> Iterator[tuple[Samples, float]]:
    seconds, losses = 0.0, []
    for link in _links.links(file):
        with contextlib.ExitStack() as stack:
            stack.callback(_raise_interruption, link)
            try:
                track = stack.enter_context(_open_track(link, path))
            except ValueError:
                if not seconds:
                    raise
                losses.append(f"has a part at {seconds:.1f} s that cannot be read")
                continue
            reading = _Reading(link, track, channels or _channels(track))
            yield from reading
            losses += _losses(link, track, reading, seconds)
            seconds += reading.seconds
    if not seconds:
        raise ValueError(f"{path}: there is no sound in it")
    for loss in losses if warns else ():
        warnings.warn(f"{path} {loss}", stacklevel=1)


def _channels(track: Any) -> int:
    return max(int(track.codec_context.layout.nb_channels), 1)


@contextlib.contextmanager
def from_file(path: str) -> Iterator[_sound.Sound]:
    """Its first reading warns of any loss."""
    with contextlib.ExitStack() as stack:
        file = stack.enter_context(_open_file(path))
        if not file.seekable():  # It may be read twice, and MP4 has its index last.
            pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
            file.flush()
        warns = iter([True])

        def read() -> Iterator[tuple[Samples, float]]:
            return _read(file, path, channels, warns=next(warns, False))

        with _open_track(file, path) as track:
            channels, seconds = _channels(track), _stated_seconds(track)
        yield _sound.Sound(read, channels, seconds)


def follow(path: str) -> Generator[tuple[Samples, float], None, None]:
    """Gives a pipe's sound as it comes."""
    with _open_file(path) as file:
        yield from _read(file, path, None, warns=True)


def check(path: str) -> None:
    """Reads up to the first sound."""
    with contextlib.closing(follow(path)) as blocks:
        next(blocks)
