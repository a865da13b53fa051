"""Runs a real model on DATA/calls and DATA/audio: whole, joined, live, and on music."""

import argparse
import collections
import itertools
import pathlib
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

import numpy as np
import soundfile
import soxr
import torch

from benchmarks import data, measure
from tensorflow_addons_like import ctc, huggingface
from tests.support import sounds

_T = TypeVar("_T")
_Samples = sounds.Samples
_RATE = sounds.RATE
_CHUNK = _RATE // 4
_PAUSE_SECONDS = 1.0


class _Spoken(NamedTuple):
    samples: _Samples
    text: str


def _timed(function: Callable[[Any], _T], inputs: list[Any]) -> tuple[list[_T], float]:
    start = time.process_time()
    return [function(x) for x in inputs], time.process_time() - start


def _calls(folder: pathlib.Path) -> Iterator[tuple[pathlib.Path, list[_Spoken]]]:
    turns = collections.defaultdict(list)
    for line in (folder / "turns.tsv").read_text("utf-8").splitlines():
        call, channel, _, _, text = line.split("\t")
        turns[call, int(channel)].append(text)
    for path in sorted(folder.glob("*.flac")):
        both = soxr.resample(*soundfile.read(path, dtype="float32"), _RATE)
        yield path, [_Spoken(both[:, i], " ".join(turns[path.stem, i])) for i in (0, 1)]


def _books(folder: pathlib.Path) -> list[_Spoken]:
    references = ctc.io.read_references(folder / "refs.tsv")
    return [
        _Spoken(soundfile.read(path, dtype="float32")[0], references[path.stem])
        for path in sorted(folder.glob("*.flac"))
    ]


class _Benchmark:
    def __init__(self, name: str, folder: pathlib.Path) -> None:
        self._model = huggingface.AcousticModel(name)
        self._decoder = ctc.Decoder.from_pretrained(name)
        self._calls = dict(_calls(folder / "calls"))
        self._books = _books(folder / "audio")

    def _errors(self, spoken: Iterable[_Spoken], found: Iterable[Any]) -> str:
        texts = [
            x if isinstance(x, str) else self._decoder.decode(x).text for x in found
        ]
        rates = ctc.error_rates([x.text for x in spoken], texts, fold_to=self._decoder)
        return f"{100 * rates.words.rate:.2f}"

    def _one_pass(self, samples: _Samples) -> Any:
        return self._model(samples, listen="all", progress=False)

    def _in_windows(self, samples: _Samples) -> Any:
        """Of 20 s, every 12 s. Each gives its middle."""
        edge, hop = (round(x * self._model.frame_rate) for x in (4, 12))
        starts = range(0, max(len(samples) - 8 * _RATE, 1), 12 * _RATE)
        found = [self._one_pass(samples[x : x + 20 * _RATE]) for x in starts]
        middles = [x[edge : edge + hop] for x in found]
        return np.concatenate([found[0][:edge], *middles, found[-1][edge + hop :]])

    def calls(self) -> None:
        found: list[list[Any]] = [[], []]
        seconds = np.zeros(2)
        for path, speakers in self._calls.items():
            channels, own = _timed(self._model.channels, [path])
            windows, others = _timed(self._in_windows, [x.samples for x in speakers])
            found[0] += channels[0]
            found[1] += windows
            seconds += own, others
        spoken = [x for speakers in self._calls.values() for x in speakers]
        titles = "The speech of each channel", "Fixed windows on each channel"
        measure.print_table(
            f"{len(self._calls)} calls",
            ["", "Word errors, %", "CPU time"],
            (
                [title, self._errors(spoken, emissions), f"{share:.2f}"]
                for title, emissions, share in zip(
                    titles, found, seconds / seconds[1], strict=True
                )
            ),
        )

    def joined(self) -> None:
        order: list[_Spoken] = []
        for book in itertools.cycle(self._books):
            if sum(len(x.samples) for x in order) >= 600 * _RATE:
                break
            order.append(book)
        whole = _Spoken(
            np.concatenate([x.samples for x in order]), " ".join(x.text for x in order)
        )
        apart, apart_seconds = _timed(self._one_pass, [x.samples for x in order])
        with tempfile.TemporaryDirectory() as scratch:
            soundfile.write(path := f"{scratch}/joined.flac", whole.samples, _RATE)
            emissions, seconds = _timed(self._model, [path])
        measure.print_table(
            "Ten minutes of speech",
            ["", "Word errors, %", "CPU time"],
            [
                [
                    "Joined",
                    self._errors([whole], emissions),
                    f"{seconds / apart_seconds:.2f}",
                ],
                ["One pass over each recording", self._errors(order, apart), "1"],
            ],
        )

    def _live(self, samples: _Samples, waits: list[float]) -> str:
        """Adds to `waits` how long each word before a pause took to be final."""
        rate = self._model.frame_rate
        live = self._model.stream(_RATE)
        stream = self._decoder.stream(flush_after=round(0.5 * rate))
        final_at: list[float] = []
        for end in range(_CHUNK, len(samples) + _CHUNK, _CHUNK):
            words = stream.feed(live.feed(samples[end - _CHUNK : end])).new_words
            final_at += [end / _RATE] * len(words)
        stream.feed(live.finish())
        best = stream.finish()
        times = itertools.chain(final_at, itertools.repeat(len(samples) / _RATE))
        waits += [
            final - word.end / rate
            for (word, later), final in zip(
                itertools.pairwise(best.words), times, strict=False
            )
            if later.start - word.end >= _PAUSE_SECONDS * rate
        ]
        return best.text

    def _live_row(self, spoken: list[_Spoken]) -> list[str]:
        waits: list[float] = []
        texts, seconds = _timed(lambda x: self._live(x.samples, waits), spoken)
        return [
            self._errors(spoken, (self._model(x.samples) for x in spoken)),
            self._errors(spoken, texts),
            f"{np.median(waits):.2f}, {max(waits):.2f}",
            f"{seconds * _RATE / sum(len(x.samples) for x in spoken):.2f}",
        ]

    def live(self) -> None:
        books = _Spoken(
            np.concatenate([x.samples for x in self._books]),
            " ".join(x.text for x in self._books),
        )
        channels = [x for speakers in self._calls.values() for x in speakers]
        measure.print_table(
            "Live, in chunks of 0.25 s",
            ["", "Whole, %", "Live, %", "Wait, s: median, most", "CPU time ÷ sound"],
            [
                ["The calls' channels", *self._live_row(channels)],
                ["Audiobooks, joined", *self._live_row([books])],
            ],
        )

    def no_speech(self) -> None:
        kinds = {
            "Silence": sounds.silence(60),
            "Noise": sounds.noise(60),
            "Music": sounds.music(60),
        }
        measure.print_table(
            "Words in a minute with no speech",
            list(kinds),
            [[len(self._decoder.decode(self._model(x)).words) for x in kinds.values()]],
        )


def main() -> None:
    parts = ("calls", "joined", "live", "no_speech")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=data.user_path)
    parser.add_argument("--model", default="nvidia/parakeet-ctc-0.6b")
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    args = parser.parse_args()
    torch.set_num_threads(1)
    benchmark = _Benchmark(args.model, args.data)
    for part in args.only:
        getattr(benchmark, part)()


if __name__ == "__main__":
    main()
