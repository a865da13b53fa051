"""From samples that come in chunks to the frames that they complete."""

from typing import Any

import numpy as np

from tensorflow_addons_like.huggingface import _pieces, _sound, _voices
from tensorflow_addons_like.huggingface._network import Emissions, Network
from tensorflow_addons_like.huggingface._sound import Samples
from tensorflow_addons_like.huggingface._timeline import Timeline

_MOST_CHANNELS = 8


class Live:
    """From `AcousticModel.stream`. Use it from one thread at a time."""

    def __init__(self, network: Network, rate: float, listen: _pieces.Listen) -> None:
        self._network, self._rate = network, _sound.check_rate(rate)
        self._resampler = _sound.Resampler(network.sample_rate, 1)
        self._cutter = _pieces.Cutter(
            network.sample_rate, network.stride, listen, _pieces.LIVE
        )
        self._timeline = Timeline(network)
        self._agreement = np.zeros((0, 0))
        self._channels: int | None = None  # Of the last chunk.
        self._is_open = True

    def _mixed(self, block: Samples) -> Samples:
        if block.shape[1] == 1:
            return block
        if len(self._agreement) != block.shape[1]:
            self._agreement = np.zeros((block.shape[1],) * 2)
        self._agreement += _voices.agreement_of(block)
        return _voices.mix(block, _voices.signs_from(self._agreement))[:, None]

    def _close(self) -> None:
        if not self._is_open:
            raise ValueError("the stream is finished, or a call to it was interrupted")
        self._is_open = False

    def _run(self, pieces: list[_pieces.Piece]) -> None:
        for piece in pieces:  # Not in batches, so that the chunks' sizes do not matter.
            self._timeline.add(piece, self._network([piece.samples])[0])

    def feed(self, samples: Any) -> Emissions:
        """Returns the new `[time, classes]`, which are none until speech pauses.

        Args:
            samples: Any number, as `[samples]` or `[samples, channels]`.
        """
        array = _sound.as_array(samples)
        array = array[:, None] if array.ndim == 1 else array
        # torchaudio puts the channels first, which a short chunk alone does not show.
        if self._channels in array.shape and np.ndim(samples) == 2:
            array = array if array.shape[1] == self._channels else array.T
        elif array.shape[1] > _MOST_CHANNELS >= len(array):
            array = array.T
        if array.size:
            self._channels = array.shape[1]
        return self._feed(_sound.as_floats(array), self._rate)

    def _feed(self, block: Samples, rate: float) -> Emissions:
        self._close()  # It stays so if the model fails halfway.
        if block.size:
            sound = self._resampler.feed(self._mixed(block), rate)
            self._run(self._cutter.feed(sound[:, 0]))
        self._is_open = True
        # The frame before the next piece may yet have to be a separator.
        return self._timeline.take(self._cutter.settled - 1)

    def finish(self) -> Emissions:
        """Returns the last frames, and closes the stream."""
        self._close()
        self._run(self._cutter.feed(self._resampler.finish()[:, 0]))
        self._run(self._cutter.finish())
        return self._timeline.take(self._network.count_frames(self._cutter.samples))
