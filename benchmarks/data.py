"""Reads a benchmark data folder, whose sources docs/benchmarks.md gives.

SET/emissions.npz    for each id, [frames, classes] natural-log probabilities
SET/refs.tsv         each id, a tab and its text
SET/labels.json      the labels, with a blank whose name the decoder knows
SET/*.arpa[.gz]      optional: the set's own model
lm/*.arpa[.gz]       the model for sets named speech..., parakeet... or ocr-english...
audio/*.flac         16 kHz recordings, with their texts in audio/refs.tsv
calls/*.flac         stereo calls; calls/turns.tsv has call, channel, start, end, text
text/hotwords.txt    spoken words outside the model's 10,000 likeliest, among others
text/word-times.tsv  id, start and end in seconds, word
text/biasing.tsv     id, its rare words, its list
text/sentences.tsv   id, sentence
text/written.tsv     lines as written and as spoken

In the speech sets other than speech-clean and speech-noisy, values under -6 are rounded
to eighths and those under -15 stored as -30, and references have small letters alone.
"""

import collections
import dataclasses
import functools
import gzip
import os
import pathlib
import shutil
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tensorflow_addons_like import ctc

# The sets that the timed benchmarks take: of letters, and of word pieces.
SPEECH = ("speech-clean", "speech-noisy")
PIECES = ("parakeet-books", "parakeet-earnings")
# Frames a second, by the first part of a spoken set's name.
_FRAME_RATES = {"speech": 50.0, "parakeet": 12.5}


@dataclasses.dataclass(frozen=True)
class DataSet:
    name: str
    labels: list[str]
    emissions: list[NDArray[np.float32]]  # Natural-log probabilities.
    references: list[str]

    @property
    def frames(self) -> int:
        return sum(map(len, self.emissions))

    @functools.cached_property
    def blank(self) -> int:
        return int(ctc.Decoder(self.labels).options["blank"])

    @property
    def frame_rate(self) -> float | None:
        """None if the set is not of spoken words."""
        return _FRAME_RATES.get(self.name.partition("-")[0])

    @property
    def is_speech(self) -> bool:
        """Whether it is spoken, and its labels are letters and `|`."""
        return self.name.startswith("speech")

    def with_blank_at(self, index: int) -> "DataSet":
        """The same set with its classes rotated, for a peer that fixes the blank."""
        shift = index - self.blank
        order = np.roll(np.arange(len(self.labels)), shift)
        return dataclasses.replace(
            self,
            labels=[self.labels[i] for i in order],
            emissions=[np.roll(item, shift, axis=1) for item in self.emissions],
        )

    def labels_with_empty_blank(self) -> list[str]:
        return [x * (i != self.blank) for i, x in enumerate(self.labels)]

    def padded(self) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
        """Returns `[batch, time, classes]` and the lengths."""
        lengths = np.array([len(item) for item in self.emissions], np.int32)
        batch = np.zeros((len(lengths), lengths.max(), len(self.labels)), np.float32)
        for row, item in zip(batch, self.emissions, strict=True):
            row[: len(item)] = item
        return batch, lengths

    def word_error_rate(self, texts: Sequence[str]) -> float:
        """In percent."""
        return 100 * ctc.error_rates(self.references, texts).words.rate


def user_path(argument: str) -> pathlib.Path:
    """Resolves a path against the folder in which `bazel run` was typed."""
    return pathlib.Path(os.environ.get("BUILD_WORKING_DIRECTORY", "."), argument)


def load_set(folder: pathlib.Path) -> DataSet:
    references = ctc.io.read_references(folder / "refs.tsv")
    arrays = {
        x.id: x.emissions for x in ctc.io.read_emissions(folder / "emissions.npz")
    }
    emissions = [np.asarray(arrays[id], np.float32) for id in references]
    labels = ctc.io.read_labels(folder / "labels.json")
    return DataSet(folder.name, labels, emissions, list(references.values()))


def load_sets(folder: pathlib.Path) -> list[DataSet]:
    """Returns the folder's own set, or those of its subfolders, speech first."""
    files = [*folder.glob("emissions.npz"), *sorted(folder.glob("*/emissions.npz"))]
    if not files:
        raise SystemExit(f"{folder}: no emissions.npz here or in a subfolder")
    sets = [load_set(file.parent) for file in files]
    return sorted(sets, key=lambda data: not data.is_speech)


def load_present(folder: pathlib.Path, names: Sequence[str]) -> list[DataSet]:
    """Returns those of the named sets that the folder has."""
    return [load_set(folder / name) for name in names if (folder / name).is_dir()]


def load_speech_sets(folder: pathlib.Path) -> list[DataSet]:
    if not (sets := load_present(folder, SPEECH)):
        raise SystemExit(f"{folder}: there is neither {' nor '.join(SPEECH)}")
    return sets


def model_path(folder: pathlib.Path) -> pathlib.Path:
    """Returns the folder's ARPA file."""
    files = sorted(folder.glob("lm/*.arpa*"))
    if not files:
        raise SystemExit(f"{folder}: no lm/*.arpa file here, compressed or not")
    return files[0]


def model_for(dataset: DataSet, folder: pathlib.Path) -> pathlib.Path | None:
    """Returns the set's own ARPA file, or for running English the folder's."""
    if own := sorted((folder / dataset.name).glob("*.arpa*")):
        return own[0]
    is_english = dataset.frame_rate or dataset.name.startswith("ocr-english")
    return model_path(folder) if is_english else None


def unpacked(path: pathlib.Path, scratch: pathlib.Path) -> pathlib.Path:
    """Returns the file itself or, if it is gzipped, a plain copy in `scratch`."""
    if path.suffix != ".gz":
        return path
    if not (copy := scratch / path.stem).exists():
        with gzip.open(path) as packed, open(copy, "wb") as plain:
            shutil.copyfileobj(packed, plain)
    return copy


def plain_model(folder: pathlib.Path, scratch: pathlib.Path) -> pathlib.Path:
    """Returns the folder's ARPA file, unpacked."""
    return unpacked(model_path(folder), scratch)


def blurred_spikes(reads: int = 40, bases: int = 400) -> DataSet:
    """Imitates a basecaller, whose every label is spread over several frames."""
    rng = np.random.default_rng(0)
    labels = ["", *"ACGT"]
    spread = np.exp(-(np.arange(-2, 3) ** 2) / (2 * 0.7**2))
    emissions, references = [], []
    for _ in range(reads):
        classes = rng.integers(1, len(labels), bases)
        peaks = np.cumsum(rng.integers(3, 7, bases))
        frames = np.zeros((peaks[-1] + 3, len(labels)))
        for peak, label in zip(peaks, classes, strict=True):
            frames[peak - 2 : peak + 3, label] += 1.1 * spread / spread.sum()
        frames[:, 0] = np.maximum(1 - frames.sum(axis=1), 0.02)
        frames = (frames + 0.01) * rng.lognormal(0, 0.3, frames.shape)
        frames /= frames.sum(axis=1, keepdims=True)
        emissions.append(np.log(frames).astype(np.float32))
        references.append("".join(labels[label] for label in classes))
    return DataSet("blurred spikes", labels, emissions, references)


def _lines(path: pathlib.Path) -> list[str]:
    return path.read_text("utf-8").splitlines() if path.exists() else []


def sentences(folder: pathlib.Path) -> list[str]:
    return [line.split("\t")[-1] for line in _lines(folder / "text/sentences.tsv")]


def hotwords(folder: pathlib.Path) -> list[str]:
    return _lines(folder / "text/hotwords.txt")


def misses_and_false_alarms(
    references: list[str], texts: list[str], hotwords: set[str]
) -> tuple[int, int]:
    """Occurrences in a reference beyond those in its text, and the reverse."""
    misses = false_alarms = 0
    for pair in zip(references, texts, strict=True):
        said, found = (
            collections.Counter(filter(hotwords.__contains__, x.split())) for x in pair
        )
        misses += (said - found).total()
        false_alarms += (found - said).total()
    return misses, false_alarms
