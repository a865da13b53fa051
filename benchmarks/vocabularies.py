"""Measures a vocabulary on large alphabets of word pieces, beside a model alone."""

import argparse
import collections
import functools
import gzip
import itertools
import pathlib
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from benchmarks import data, measure
from tensorflow_addons_like import ctc

_LONGEST_PIECE = 12
# How much of a real piece's probability goes to the added pieces that begin with
# it, and how much of a frame's is strewn over all the classes.
_NOISES = {"clear": (0.02, 1e-4), "noisy": (0.5, 0.2)}


def _model_words(arpa: pathlib.Path) -> dict[str, float]:
    """Returns the words with their probabilities, the likeliest first."""
    with (gzip.open if arpa.suffix == ".gz" else open)(arpa, "rt") as file:
        lines = itertools.dropwhile(lambda x: not x.startswith("\\1-grams"), file)
        next(lines)
        rows = [x.split() for x in itertools.takewhile(str.strip, lines)]
    rows.sort(key=lambda row: -float(row[0]))
    return {row[1]: 10 ** float(row[0]) for row in rows if row[1][0] != "<"}


def _common_pieces(words: dict[str, float]) -> list[str]:
    """Returns the beginnings and the endings of the words, the commonest first."""
    counts: dict[str, float] = collections.defaultdict(float)
    for word, probability in words.items():
        for cut in range(1, min(len(word), _LONGEST_PIECE) + 1):
            counts["▁" + word[:cut]] += probability
            if cut < len(word):
                counts[word[-cut:]] += probability
    return sorted(counts, key=lambda piece: -counts[piece])


def _widened(
    real: data.DataSet, labels: list[str], frames: int, noise: str
) -> data.DataSet:
    """Spreads the set's first `frames` over `labels`, which begin with its own."""
    rng = np.random.default_rng(0)
    own = {label: i for i, label in enumerate(real.labels)}
    kin = np.array(
        [
            next((own[x[:end]] for end in range(len(x), 0, -1) if x[:end] in own), 0)
            for x in labels
        ]
    )
    shared, strewn = _NOISES[noise]
    shares = shared / np.bincount(kin)[kin].astype(np.float32)
    shares[: len(own)] = 0
    # Lognormal, with a mean of 1. Each frame takes a stretch of it.
    luck = rng.lognormal(-2, 2, 2 * len(labels)).astype(np.float32)
    stretches = np.lib.stride_tricks.sliding_window_view(luck, len(labels))
    count = 1 + int(np.searchsorted(np.cumsum([*map(len, real.emissions)]), frames))
    emissions = []
    for item in real.emissions[:count]:
        starts = rng.integers(len(labels), size=(2, len(item)))
        wide = np.exp(item).take(kin, axis=1) * shares * stretches[starts[0]]
        wide += np.float32(strewn / len(labels)) * stretches[starts[1]]
        wide[:, : len(own)] += np.exp(item)
        wide /= wide.sum(axis=1, keepdims=True)
        emissions.append(np.log(wide, out=wide))
    return data.DataSet(noise, labels, emissions, real.references[:count])


def _vocabularies(words: Sequence[str], texts: list[str]) -> list[list[str]]:
    """Each has all that is said, and then the model's likeliest words."""
    ranked = list(dict.fromkeys([*" ".join(texts).split(), *words]))
    return [ranked[:300], ranked[:1000], ranked]


def _cpu_times(calls: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    best = np.full(len(calls), np.inf)
    for _, (index, call) in itertools.product(range(rounds), enumerate(calls)):
        start = time.process_time()
        call()
        best[index] = min(best[index], time.process_time() - start)
    return list(best)


def _texts(decoder: ctc.Decoder, inputs: list[NDArray[np.float32]]) -> list[str]:
    return [decoder.decode(emissions).text for emissions in inputs]


def _decoding_row(dataset: data.DataSet, decoders: list[ctc.Decoder]) -> list[object]:
    runs = [functools.partial(_texts, x, dataset.emissions) for x in decoders]
    errors = [f"{dataset.word_error_rate(run()):.1f}" for run in runs]
    alone, *others = _cpu_times(runs, 3)
    return [
        f"{len(dataset.labels):,}",
        dataset.name,
        f"{1e6 * alone / dataset.frames:.1f}",
        *(f"{seconds / alone:.1f}x" for seconds in others),
        ", ".join(errors),
    ]


def _making_row(decoder: ctc.Decoder, model: ctc.LanguageModel) -> list[object]:
    labels, words = decoder.labels, decoder.options["vocabulary"]
    make = functools.partial(ctc.Decoder, labels, lm=model, vocabulary=words)
    with tempfile.TemporaryDirectory() as scratch:
        decoder.save(file := pathlib.Path(scratch, "decoder.ctc"))
        start = time.process_time()
        megabytes = measure.added_megabytes(make)
        making = time.process_time() - start
        (loading,) = _cpu_times([functools.partial(ctc.Decoder.load, file)], 1)
    return [
        f"{len(labels):,}",
        f"{len(words):,}" if words else "None",
        f"{making:.2f}",
        f"{loading:.2f}",
        f"{megabytes:.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=data.user_path)
    parser.add_argument("--set", default=data.PIECES[0])
    parser.add_argument("--pieces", type=int, nargs="+", default=[32_000, 150_000])
    parser.add_argument("--frames", type=int, default=1000)
    arguments = parser.parse_args()
    real = data.load_set(arguments.folder / arguments.set)
    arpa = data.model_path(arguments.folder)
    model, words = ctc.LanguageModel.load(arpa, progress=False), _model_words(arpa)
    pieces = list(dict.fromkeys([*real.labels, *_common_pieces(words)]))
    making: list[list[object]] = []

    def decoding() -> Iterator[list[object]]:
        for size in arguments.pieces:
            decoders = [alone := ctc.Decoder(pieces[:size], lm=model)]
            for noise in _NOISES:
                dataset = _widened(real, pieces[:size], arguments.frames, noise)
                if len(decoders) == 1:
                    lists = _vocabularies(list(words), dataset.references)
                    decoders += [alone.with_options(vocabulary=x) for x in lists]
                yield _decoding_row(dataset, decoders)
            making.extend(_making_row(decoders[i], model) for i in (0, 2, 3))

    sizes = ["300 words", "1,000 words", "All words"]
    measure.print_table(
        "Decoding: CPU time, against the model alone",
        ["Pieces", "Emissions", "Alone, µs a frame", *sizes, "WER of the four"],
        decoding(),
    )
    measure.print_table(
        "Making the decoder",
        ["Pieces", "Vocabulary", "Making, s", "Loading, s", "Peak, MB"],
        making,
    )


if __name__ == "__main__":
    main()
