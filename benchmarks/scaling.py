"""Shows how time and memory grow with the job, and over a ten-hour stream."""

import argparse
import functools
import itertools
import pathlib
import pickle
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks import data, measure
from tensorflow_addons_like import ctc

_FRAMES_AN_HOUR = 50 * 3600
_CHUNK_FRAMES = 10
_READ_FRAMES = 15_000

Call = Callable[[], object]


def _speech(folder: pathlib.Path) -> tuple[list[str], NDArray[np.float32]]:
    """The noisy speech set, or the only one, joined into one input."""
    dataset = data.load_speech_sets(folder)[-1]
    return dataset.labels, np.concatenate(dataset.emissions)


def _random_words(count: int) -> list[str]:
    letters = np.random.default_rng(0).integers(97, 123, (count, 8), dtype=np.uint8)
    return [row.tobytes().decode() for row in letters]


class _Jobs:
    """Each method prepares a call of the given size."""

    def __init__(self, folder: pathlib.Path, scratch: pathlib.Path) -> None:
        self._labels, self._emissions = _speech(folder)
        self._scratch = scratch

    @functools.cached_property
    def _decoder(self) -> ctc.Decoder:
        model = ctc.LanguageModel.load(self._scratch / "model.lm")
        return ctc.Decoder(self._labels, lm=model)

    def _repeated(self, frames: int) -> NDArray[np.float32]:
        return np.resize(self._emissions, (frames, len(self._labels)))

    def frames(self, count: int) -> Call:
        return functools.partial(self._decoder.decode, self._repeated(count))

    def beam(self, width: int) -> Call:
        decoder = self._decoder.with_options(beam_width=width, beam_margin=-1)
        return functools.partial(decoder.decode, self._emissions[:10_000])

    def classes(self, count: int) -> Call:
        emissions = np.full((1000, count), -20, np.float32)
        emissions[:, : len(self._labels)] = self._emissions[:1000]
        decoder = ctc.Decoder(["", *map(str, range(1, count))])
        return functools.partial(decoder.decode, emissions)

    def compile_hotwords(self, count: int) -> Call:
        hotwords = _random_words(count)
        return functools.partial(self._decoder.with_options, hotwords=hotwords)

    def hotwords(self, count: int) -> Call:
        decoder = self._decoder.with_options(hotwords=_random_words(count))
        return functools.partial(decoder.decode, self._emissions)

    def _arpa(self, ngrams: int) -> pathlib.Path:
        """A model of random text, which has nearly two new n-grams for each word."""
        path = self._scratch / f"{ngrams}.arpa"
        if not path.exists():
            words = np.array(_random_words(20_000), object)
            text = np.random.default_rng(0).choice(words, (ngrams // 40, 20))
            ctc.LanguageModel.build(text.tolist()).save_arpa(path)
        return path

    def read_ngrams(self, count: int) -> Call:
        return functools.partial(ctc.LanguageModel.load, self._arpa(count))

    def ngrams(self, count: int) -> Call:
        model = ctc.LanguageModel.load(self._arpa(count))
        decoder = ctc.Decoder(self._labels, lm=model)
        return functools.partial(decoder.decode, self._emissions)

    def compile_lexicon(self, count: int) -> Call:
        """Random words, each spelled by its letters."""
        lexicon = {word: [list(word)] for word in _random_words(count)}
        return functools.partial(ctc.Decoder, self._labels, lexicon=lexicon)

    def lexicon(self, count: int) -> Call:
        decoder: Any = self.compile_lexicon(count)()
        return functools.partial(decoder.decode, self._emissions[:10_000])

    def compile_pattern(self, states: int) -> Call:
        """A choice among random words, of which each adds about five states."""
        pattern = "|".join(_random_words(states // 5))
        return functools.partial(ctc.Decoder, self._labels, pattern=pattern)

    def pattern(self, states: int) -> Call:
        decoder: Any = self.compile_pattern(states)()
        fields = np.split(self._emissions[:2000], 40)
        return functools.partial(decoder.decode_batch, fields, num_threads=1)

    def make_lattice(self, frames: int) -> Call:
        return functools.partial(self._decoder.lattice, self._repeated(frames))

    def read_lattice(self, frames: int) -> Call:
        """All that is done in Python, with a scorer that costs nothing."""
        # Ten times the same stretch, since some have more doubts than others.
        emissions = np.tile(self._emissions[:_READ_FRAMES], (frames // _READ_FRAMES, 1))
        stored = pickle.dumps(self._decoder.lattice(emissions))

        def read() -> None:
            lattice = pickle.loads(stored)
            lattice.alternatives()
            lattice.nbest(10)
            lattice.rescore(lambda _, texts: [0] * len(texts), progress=False)

        return read

    def find(self, count: int) -> Call:
        phrases = _random_words(count)
        # A new decoder has not seen the phrases, so preparing them counts.
        return lambda: self._decoder.with_options().find(self._emissions, phrases)

    def look_ahead(self, frames: int) -> Call:
        """The pattern owes something until the end, so no frame can be let go."""
        decoder = ctc.Decoder(self._labels, pattern=".*qqq")
        return functools.partial(decoder.decode, self._repeated(frames))

    def vocabulary(self, count: int) -> Call:
        words, emissions = _random_words(count), self._emissions[:10_000]
        return lambda: self._decoder.with_options(vocabulary=words).decode(emissions)

    def find_pattern(self, frames: int) -> Call:
        patterns = [re.compile("(one|two|six)( (one|two|six))+")]
        return functools.partial(self._decoder.find, self._repeated(frames), patterns)

    def right_to_left(self, frames: int) -> Call:
        """Speech stands in for print, with Hebrew for its commoner letters."""
        hebrew = str.maketrans("etaoinshrdl", "אבגדהוזחטיכ")
        labels = [x.translate(hebrew) if len(x) == 1 else x for x in self._labels]
        decoder = ctc.Decoder(labels, direction="rtl")
        return functools.partial(decoder.decode, self._repeated(frames))

    def numbers(self, count: int) -> Call:
        hotwords = [f"X{i * 37}" for i in range(count)]
        return lambda: self._decoder.with_options(language="en", hotwords=hotwords)

    def subtitles(self, frames: int) -> Call:
        emissions = self._repeated(frames)
        text = self._decoder.decode(emissions).text
        return lambda: ctc.io.format_result(self._decoder.align(emissions, text), "srt")

    def report(self, items: int) -> Call:
        texts = [
            " ".join(row) for row in np.reshape(_random_words(20 * items), (-1, 20))
        ]
        return lambda: ctc.error_rates(texts, [x[9:] + " a" for x in texts]).report()

    def stream_rows(self) -> Iterator[list[object]]:
        """A young stream takes turns with the old one, to meet the same machine."""
        hour = self._repeated(_FRAMES_AN_HOUR)
        chunks = np.split(hour, _FRAMES_AN_HOUR // _CHUNK_FRAMES)
        young, old = self._decoder.stream(), self._decoder.stream()
        seconds = {young: 0.0, old: 0.0}

        def run_ten_hours() -> None:
            for _, chunk in itertools.product(range(9), chunks):
                old.feed(chunk)
            for chunk, stream in itertools.product(chunks, seconds):
                start = time.perf_counter()
                stream.feed(chunk)
                seconds[stream] += time.perf_counter() - start

        self._decoder.decode(hour)  # Maps the model's pages in.
        megabytes = measure.added_megabytes(run_ten_hours)
        yield [f"{seconds[young]:.2f}", f"{seconds[old]:.2f}", f"{megabytes:.0f}"]


_SIZES = {
    "Frames": (_Jobs.frames, 100_000),
    "Beam width, with no beam margin": (_Jobs.beam, 100),
    "Classes": (_Jobs.classes, 10_000),
    "Hotwords: compiling": (_Jobs.compile_hotwords, 100_000),
    "Hotwords: decoding": (_Jobs.hotwords, 100_000),
    "N-grams: reading the ARPA file": (_Jobs.read_ngrams, 400_000),
    "N-grams: decoding": (_Jobs.ngrams, 400_000),
    "Lexicon words: compiling": (_Jobs.compile_lexicon, 20_000),
    "Lexicon words: decoding": (_Jobs.lexicon, 20_000),
    "Pattern states: compiling": (_Jobs.compile_pattern, 5_000),
    "Pattern states: decoding": (_Jobs.pattern, 5_000),
    "Lattice frames: making": (_Jobs.make_lattice, 50_000),
    "Lattice frames: reading": (_Jobs.read_lattice, _READ_FRAMES),
    "Phrases to find": (_Jobs.find, 10_000),
    "Frames under a pattern": (_Jobs.look_ahead, 10_000),
    "Vocabulary words: compiling and decoding": (_Jobs.vocabulary, 10_000),
    "Frames to find a pattern in": (_Jobs.find_pattern, 20_000),
    "Frames of a right-to-left line": (_Jobs.right_to_left, 300),
    "Hotwords with numbers: compiling": (_Jobs.numbers, 300),
    "Frames to align and write as subtitles": (_Jobs.subtitles, 15_000),
    "Items in an error report": (_Jobs.report, 1_000),
}


def _added_megabytes(
    folder: pathlib.Path, scratch: pathlib.Path, name: str, size: int
) -> float:
    """For a new process, since Python reuses unseen what earlier jobs have freed."""
    jobs = _Jobs(folder, scratch)
    jobs.frames(100_000)()  # Maps the model's pages in.
    return measure.added_megabytes(_SIZES[name][0](jobs, size))


def _growth_rows(
    folder: pathlib.Path, scratch: pathlib.Path, wanted: str
) -> Iterator[list[object]]:
    jobs = _Jobs(folder, scratch)
    for name, (prepare, size) in _SIZES.items():
        if not re.search(wanted, name):
            continue
        calls = [prepare(jobs, size), prepare(jobs, 10 * size)]
        memory = [
            measure.in_new_process(_added_megabytes, folder, scratch, name, count)
            for count in (size, 10 * size)
        ]
        small, large = measure.best_times(calls, rounds=2)
        yield [
            name,
            f"{size:,}",
            f"{small * 1e3:,.0f}",
            f"{large * 1e3:,.0f}",
            f"{large / small:.1f}x",
            *(f"{megabytes:.1f}" for megabytes in memory),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=data.user_path)
    parser.add_argument("--rows", default="", help="a pattern for the rows' names")
    args = parser.parse_args()
    folder = args.folder
    with tempfile.TemporaryDirectory() as scratch:
        model = ctc.LanguageModel.load(data.model_path(folder))
        model.save(pathlib.Path(scratch, "model.lm"))
        measure.print_table(
            f"A ten-hour stream, in chunks of {_CHUNK_FRAMES} frames",
            ["The first hour, s", "The tenth, s", "Added memory, MB"],
            _Jobs(folder, pathlib.Path(scratch)).stream_rows(),
        )
        measure.print_table(
            "Ten times the job",
            ["", "Size", "ms", "At 10x", "Growth", "Added MB", "At 10x"],
            _growth_rows(folder, pathlib.Path(scratch), args.rows),
        )


if __name__ == "__main__":
    main()
