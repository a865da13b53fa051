"""Sound for tests, at 16 kHz. It needs //third_party:huggingface.

The clips in speech/ were spoken by Piper's voice en_US-ljspeech-medium, which was
trained on the public-domain LJ Speech data set.
"""

from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

RATE = 16000
Samples = NDArray[np.float32]


def speech(name: str = "ferry") -> Samples:
    """Under three seconds with no pause: "ferry" or "gull"."""
    path = Path(__file__).with_name("speech") / f"{name}.opus"
    samples, rate = soundfile.read(path, dtype="float32")
    assert rate == RATE
    return np.asarray(samples)


def silence(seconds: float) -> Samples:
    return np.zeros(round(RATE * seconds), np.float32)


def noise(seconds: float, seed: int = 0) -> Samples:
    rng = np.random.default_rng(seed)
    return rng.uniform(-0.5, 0.5, round(RATE * seconds)).astype(np.float32)


def music(seconds: int, seed: int = 0) -> Samples:
    """Plucked notes, four a second."""
    time = np.arange(RATE // 4) / RATE
    pitches = 220 * 2 ** (np.random.default_rng(seed).integers(0, 13, 4 * seconds) / 12)
    overtones = np.arange(1, 7)[:, None]
    notes = [
        (np.sin(2 * np.pi * pitch * overtones * time) / overtones).sum(axis=0)
        for pitch in pitches
    ]
    return np.asarray(0.2 * np.exp(-6 * time) * notes, np.float32).ravel()


def placed(seconds: float, *clips: tuple[float, Samples]) -> Samples:
    """Silence with each of the (start in seconds, samples) in it."""
    sound = silence(seconds)
    for start, samples in clips:
        sound[round(RATE * start) :][: len(samples)] += samples
    return sound
