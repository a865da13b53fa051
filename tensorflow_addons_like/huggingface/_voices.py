"""Tells which of a recording's channels carry the same sound."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from tensorflow_addons_like.huggingface._detector import STEP_SECONDS, Detector
from tensorflow_addons_like.huggingface._sound import Samples

BLOCK_SECONDS = 0.5
# Sound takes this long to pass between microphones that stand a few metres apart.
_MOST_LAG_SECONDS = 0.02
# A telephone line's echo comes back within this time, also by satellite.
_MOST_ECHO_SECONDS = 1.0
# The line smears an echo over about so long, on each side of its peak.
_SMEAR_SECONDS = 0.004
# In energy, 3 dB. So two channels are never each other's echo.
_LOUDEST_ECHO = 0.5
# Correlations of a block. Two people who talk at once stay under the first.
_ALIKE, _COPIED = 0.5, 0.8
# A voice over an echo keeps the correlation under this, unless it is 6 dB fainter.
_ECHOED = 0.9
# In energy, 15 dB. A copy this faint has leaked over from a louder channel.
_FAINT = 0.03
# Of a channel's speech. In a room, much of one voice differs between two microphones.
_LEAST_SHARE = 1 / 3
# A short word.
_LEAST_SPEECH_SECONDS = 0.15
_MOST_CHANNELS = 64


def _compare(block: Samples, rate: int) -> tuple[NDArray[np.float64], ...]:
    """Each channel's energy, and each pair's correlation at its best lag."""
    lags = round(_MOST_LAG_SECONDS * rate)
    # The differences of samples leave out an offset, and hum counts for little.
    sound = np.diff(block.T.astype(np.float64))
    energy = np.square(sound).sum(axis=1)
    size = sound.shape[1] + lags
    spectra = np.fft.rfft(sound, size)
    peaks = np.zeros((len(sound), len(sound)))
    for i in range(1, len(sound)):
        products = np.abs(np.fft.irfft(spectra[:i] * spectra[i].conj(), size))
        near = np.roll(products, lags, axis=1)[:, : 2 * lags + 1]
        peaks[i, :i] = peaks[:i, i] = near.max(axis=1)
    return energy, peaks / (np.sqrt(np.outer(energy, energy)) + 1e-30)


def _leaks(
    energy: NDArray[np.float64], likeness: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """Whether each channel has nothing but a faint copy of another."""
    is_faint = energy[:, None] < _FAINT * energy
    return np.asarray((is_faint & (likeness > _COPIED)).any(axis=1))


def _filtered_likeness(
    source: NDArray[np.float64], copy: NDArray[np.float64], smear: int
) -> float:
    """Their correlation, once `source` has passed the filter that fits best."""
    size, lags = len(source) + 2 * smear, np.arange(-smear, smear + 1)
    spectrum = np.fft.rfft(source, size)
    own = np.fft.irfft(np.abs(spectrum) ** 2, size)
    own[0] *= 1 + 1e-6  # Telephone sound leaves half the band empty.
    shared = np.fft.irfft(np.fft.rfft(copy, size) * spectrum.conj(), size)[lags]
    taps = np.linalg.solve(own[lags[:, None] - lags], shared)
    return float(np.sqrt(max(float(taps @ shared), 0) / (copy @ copy)))


class _Echoes:
    """Takes a recording's blocks in order."""

    def __init__(self, channels: int, rate: int) -> None:
        self._near = round(_MOST_LAG_SECONDS * rate)
        self._smear = round(_SMEAR_SECONDS * rate)
        self._past = np.zeros((channels, round(_MOST_ECHO_SECONDS * rate)))

    def feed(self, block: Samples) -> NDArray[np.bool_]:
        """Whether each channel has nothing but a late, quieter copy of another."""
        sound = np.diff(block.T.astype(np.float64), prepend=block[:1].T)
        both = np.concatenate([self._past, sound], axis=1)
        lags, size = self._past.shape[1] + 1, both.shape[1]
        self._past = both[:, len(block) :]
        # The energy of each stretch as long as the block. The last is the block's own.
        sums = np.pad(np.square(both).cumsum(axis=1), ((0, 0), (1, 0)))
        energies = sums[:, len(block) :] - sums[:, :lags]
        spectra = np.fft.rfft(both)
        found = np.zeros(len(sound), bool)
        for i, energy in enumerate(energies[:, -1]):
            is_louder = energy < _LOUDEST_ECHO * energies
            is_louder[i] = False
            if not energy or not (others := np.flatnonzero(is_louder.any(axis=1))).size:
                continue
            own = np.fft.rfft(sound[i], size).conj()
            products = np.fft.irfft(spectra[others] * own, size)[:, :lags]
            likeness = np.abs(products) / np.sqrt(
                energy * np.maximum(energies[others], energy)
            )
            other, at = np.unravel_index(likeness.argmax(), likeness.shape)
            found[i] = (
                likeness[other, at] > _ALIKE
                and is_louder[others[other], at]
                and at < lags - 1 - self._near
                and _filtered_likeness(
                    both[others[other], at:][: len(block)], sound[i], self._smear
                )
                > _ECHOED
            )
        return found


class Voices:
    """Groups the channels, from all of a recording's blocks of BLOCK_SECONDS.

    Attributes:
        groups: The channels of each sound. There is at least one group.
        count: How many of them have speech, or without the detector any sound.
    """

    def __init__(
        self, blocks: Iterable[Samples], channels: int, rate: int, *, detects: bool
    ) -> None:
        if channels > _MOST_CHANNELS:
            raise ValueError(
                f"there are {channels:,} channels, past the limit of {_MOST_CHANNELS}"
            )
        self._rate = rate
        echoes, self._echoes = _Echoes(channels, rate), _Echoes(channels, rate)
        detectors = [
            Detector(rate) for _ in range(channels if detects and channels > 1 else 0)
        ]
        total = np.zeros(channels)
        agreement = np.zeros((channels, channels))
        # How much of a channel's energy, and of its speech, each other one has too.
        # The diagonal has all that is its own.
        energies, speech = np.zeros((2, channels, channels))
        for block in blocks if channels > 1 else ():
            energy, likeness = _compare(block, rate)
            is_own = ~(_leaks(energy, likeness) | echoes.feed(block))
            is_alike = (likeness + np.eye(channels) > _ALIKE) & np.outer(is_own, is_own)
            total += energy
            energies += energy[:, None] * is_alike
            for i, detector in enumerate(detectors):
                chances = np.array(detector.feed(block[:, i].copy()))
                speech[i] += STEP_SECONDS * np.sum(chances > 0.5) * is_alike[i]
            agreement += agreement_of(block)
        self._signs = signs_from(agreement)
        # Speech decides where there is some, so a jingle on both channels does not.
        speaks = speech.diagonal() >= _LEAST_SPEECH_SECONDS
        shared = np.where(speaks[:, None], speech, energies)
        self.groups: list[list[int]] = []
        for i in map(
            int, np.flatnonzero(speaks | (energies.diagonal() > _FAINT * total))
        ):
            least = _LEAST_SHARE * shared[i, i]
            if group := next((x for x in self.groups if shared[i, x[0]] > least), None):
                group.append(i)
            else:
                self.groups.append([i])
        self.count = sum(not detects or speaks[x].any() for x in self.groups)
        self.groups = self.groups or [list(range(channels))]

    def mixed(self, block: Samples) -> Samples:
        return mix(block, self._signs)

    def apart(self, block: Samples) -> list[Samples]:
        """Each group's sound, without what has leaked into it. Blocks come in order."""
        if block.shape[1] > 1:
            block = block * ~self._echoes.feed(block)
        if len(self.groups) == 1:
            return [self.mixed(block)]
        block = block * self._signs * ~_leaks(*_compare(block, self._rate))
        return [block[:, group].mean(axis=1) for group in self.groups]


def mix(block: Samples, signs: Samples) -> Samples:
    return np.asarray((block * signs).mean(axis=1))


def agreement_of(block: Samples) -> NDArray[np.float64]:
    """The channels' products, to be summed over blocks."""
    centred = block - block.mean(axis=0, dtype=np.float64)
    return np.asarray(centred.T @ centred)


def signs_from(agreement: NDArray[np.float64]) -> Samples:
    """-1 for each channel that would cancel an earlier one in a mix, and else 1."""
    size = np.sqrt(agreement.diagonal())
    correlation = agreement / (np.outer(size, size) + 1e-30)
    signs = np.ones(len(size), np.float32)
    for i in range(1, len(size)):
        nearest = np.abs(correlation[i, :i]).argmax()
        if abs(correlation[i, nearest]) > _ALIKE:
            signs[i] = signs[nearest] * np.sign(correlation[i, nearest])
    return signs
