"""From sound to emissions."""

import contextlib
import os
import stat
import sys
import typing
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from tensorflow_addons_like.huggingface import (
    _loading,
    _pieces,
    _recording,
    _sound,
    _voices,
)
from tensorflow_addons_like.huggingface._live import Live
from tensorflow_addons_like.huggingface._network import Emissions, Network
from tensorflow_addons_like.huggingface._pieces import Listen
from tensorflow_addons_like.huggingface._timeline import Timeline

_Path = str | bytes | os.PathLike[str]

# So much speech is gathered before the model runs, to find pieces of a like length.
_GATHERED_SECONDS = 60


class Channels(list[Emissions]):
    """The emissions of each voice. `numbers` has their channels, counted from 0."""

    numbers: list[int]


def _require(*packages: str) -> None:
    _loading.require("running a model on audio", "audio", *packages)


def _check_listen(listen: Listen) -> Listen:
    if listen not in typing.get_args(Listen):
        raise ValueError(f'listen must be "speech", "sound" or "all", not {listen!r}')
    return listen


class AcousticModel:
    """A CTC speech model, such as Parakeet. Calling it on sound gives its emissions.

    `ctc.Decoder.from_pretrained(name)` gives the decoder for them.

    Args:
        name: A name on the Hugging Face hub, or a folder.
        revision: A branch, tag or commit on the hub.
        language: The adapter to load, for a model such as MMS. Others ignore it.
        device: PyTorch's. By default a GPU, if there is one.

    Attributes:
        sample_rate: The samples a second that the model takes.
        frame_rate: The frames a second that it gives.

    Raises:
        ImportError: The extra `audio` is not installed.
        OSError: The model cannot be found or read.
        ValueError: It is no CTC model.
    """

    def __init__(
        self,
        name: str | os.PathLike[str],
        revision: str | None = None,
        *,
        language: str | None = None,
        device: Any = None,
    ) -> None:
        _require("torch", "transformers", "av", "silero_vad", "soxr")
        self._network = Network(os.fspath(name), revision, language, device)
        self.sample_rate = self._network.sample_rate
        self.frame_rate = self.sample_rate / self._network.stride

    def __call__(
        self,
        audio: Any,
        sample_rate: float | None = None,
        *,
        listen: Listen = "speech",
        progress: bool = True,
    ) -> Emissions:
        """Returns `[time, classes]` natural-log probabilities, for all channels mixed.

        Args:
            audio: The path of any recording that FFmpeg reads, or "-" for standard
                input. Or an array of samples, which may have an axis for channels.
            sample_rate: An array's, if it is not the model's. A file has its own.
            listen: With "speech", frames are blank where a voice detector finds none.
                "sound" runs the model on the rest too, for song and whispers. "all"
                switches the detector off.
            progress: Whether a long recording shows a bar on a terminal.

        Raises:
            OSError: The file cannot be read.
            ValueError: It is damaged, empty or of another kind.
        """
        return self._transcribe(audio, sample_rate, listen, progress, mix=True)[0]

    def channels(
        self,
        audio: Any,
        sample_rate: float | None = None,
        *,
        listen: Listen = "speech",
        progress: bool = True,
    ) -> Channels:
        """Returns a list with the emissions of each channel that has its own voice.

        Copies count as one channel. The list is never empty, and its `numbers` are the
        channels' indices. The arguments are those of a call.
        """
        return self._transcribe(audio, sample_rate, listen, progress, mix=False)

    def stream(
        self, sample_rate: float | None = None, *, listen: Listen = "speech"
    ) -> Live:
        """Returns a stream, whose `feed(samples)` and `finish()` give new frames."""
        rate = self.sample_rate if sample_rate is None else sample_rate
        return Live(self._network, rate, _check_listen(listen))

    def follow(self, path: _Path, *, listen: Listen = "speech") -> Iterator[Emissions]:
        """Yields the frames of a pipe or a file, as a stream gives them."""
        live = self.stream(listen=listen)
        try:
            for block, rate in _recording.follow(os.fsdecode(path)):
                if len(frames := live._feed(block, rate)):
                    yield frames
        except KeyboardInterrupt:  # That is how a microphone's sound ends.
            if live._is_open:
                yield live.finish()
            raise
        yield live.finish()

    @staticmethod
    def check(path: _Path) -> None:
        """Raises what a call would for a file that is no recording, with no model.

        A pipe passes, since reading would use it up.
        """
        _require("av")
        name = os.fsdecode(path)
        if name != "-" and not stat.S_ISFIFO(os.stat(name).st_mode):
            _recording.check(name)

    @contextlib.contextmanager
    def _open(self, audio: Any, rate: float | None) -> Iterator[_sound.Sound]:
        if not isinstance(audio, str | bytes | os.PathLike):
            yield _sound.from_array(audio, self.sample_rate if rate is None else rate)
        elif rate is not None:
            raise ValueError("sample_rate is for an array; a file states its own")
        else:
            with _recording.from_file(os.fsdecode(audio)) as sound:
                yield sound

    def _blocks(self, sound: _sound.Sound) -> Iterator[_sound.Samples]:
        size = round(_voices.BLOCK_SECONDS * self.sample_rate)
        return _sound.in_blocks(_sound.resampled(sound, self.sample_rate), size)

    def _transcribe(
        self, audio: Any, rate: float | None, listen: Listen, progress: bool, mix: bool
    ) -> Channels:
        import tqdm

        _check_listen(listen)
        is_file = isinstance(audio, str | bytes | os.PathLike)
        name = os.fsdecode(audio) if is_file else "the sound"
        with self._open(audio, rate) as sound:
            voices = _voices.Voices(
                self._blocks(sound),
                sound.channels,
                self.sample_rate,
                detects=listen != "all",
            )
            if mix and voices.count > 1:
                warnings.warn(
                    f"the channels of {name} have different voices, and were mixed; "
                    "model.channels hears them apart",
                    stacklevel=3,
                )
            with tqdm.tqdm(
                self._blocks(sound),
                desc=os.path.basename(name) if is_file else "Listening",
                total=round(sound.seconds / _voices.BLOCK_SECONDS),
                unit="s",
                unit_scale=_voices.BLOCK_SECONDS,
                delay=1,
                leave=False,
                disable=None if progress and sys.stderr else True,
            ) as blocks:
                if mix:
                    return self._hear(([voices.mixed(x)] for x in blocks), [0], listen)
                numbers = [group[0] for group in voices.groups]
                return self._hear(map(voices.apart, blocks), numbers, listen)

    def _hear(
        self, blocks: Iterable[list[_sound.Samples]], numbers: list[int], listen: Listen
    ) -> Channels:
        """Each block has the samples of each of the channels with these numbers."""
        settings = self.sample_rate, self._network.stride, listen, _pieces.RECORDED
        cutters = [_pieces.Cutter(*settings) for _ in numbers]
        timelines = [Timeline(self._network) for _ in numbers]
        waiting: list[tuple[Timeline, _pieces.Piece]] = []

        def run() -> None:
            found = self._network([piece.samples for _, piece in waiting])
            for (timeline, piece), frames in zip(waiting, found, strict=True):
                timeline.add(piece, frames)
            waiting.clear()

        for block in blocks:
            for cutter, timeline, sound in zip(cutters, timelines, block, strict=True):
                waiting += [(timeline, piece) for piece in cutter.feed(sound)]
            gathered = sum(len(piece.samples) for _, piece in waiting)
            if gathered >= _GATHERED_SECONDS * self.sample_rate:
                run()
        for cutter, timeline in zip(cutters, timelines, strict=True):
            waiting += [(timeline, piece) for piece in cutter.finish()]
        run()
        count = self._network.count_frames(cutters[0].samples)
        heard = [i for i, cutter in enumerate(cutters) if cutter.has_speech] or [0]
        channels = Channels(timelines[i].take(count) for i in heard)
        channels.numbers = [numbers[i] for i in heard]
        return channels
