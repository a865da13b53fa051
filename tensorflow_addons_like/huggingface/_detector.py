"""Silero's voice detector, on sound of any loudness that comes in parts."""

import copy
import functools
import threading
import warnings
from typing import Any

import numpy as np

from tensorflow_addons_like.huggingface import _sound
from tensorflow_addons_like.huggingface._sound import Samples

_RATE, _STEP = 16000, 512
STEP_SECONDS = _STEP / _RATE
# The detector misses faint speech, which a model reads well. So the loudest recent
# step is brought to a usual level, though no further up than by 60 dB.
_LEVEL, _LOWEST_LEVEL = 0.1, 1e-4
_FADING = 0.5 ** (STEP_SECONDS / 2)

_loading = threading.Lock()


@functools.cache
def _network() -> Any:
    import torch

    threads = torch.get_num_threads()
    import silero_vad

    torch.set_num_threads(threads)  # Its import leaves the whole process only one.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About TorchScript, which is its affair.
        return silero_vad.load_silero_vad()


class Detector:
    def __init__(self, rate: int) -> None:
        with _loading:
            self._network = copy.deepcopy(_network())  # It remembers what it heard.
        self._rate, self._resampler = rate, _sound.Resampler(_RATE, 1)
        self._held = np.zeros(0, np.float32)
        self._level = _LOWEST_LEVEL

    def feed(self, samples: Samples) -> list[float]:
        """The probability of speech in each step that these samples complete."""
        import torch

        more = self._resampler.feed(samples[:, None], self._rate)[:, 0]
        sound = np.concatenate([self._held, more])
        whole = len(sound) - len(sound) % _STEP
        self._held = sound[whole:]
        chances = []
        with torch.inference_mode():
            for step in sound[:whole].reshape(-1, _STEP):
                self._level = max(self._level * _FADING, step.std(), _LOWEST_LEVEL)
                gain = np.float32(_LEVEL / self._level)
                levelled = torch.from_numpy((step - step.mean()) * gain)
                chances.append(self._network(levelled, _RATE).item())
        return chances
