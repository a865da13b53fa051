"""Times the search beside ctc-beam-decoder with a model, and numpy.argmax without."""

import argparse
import functools
import math
import pathlib
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from benchmarks import contenders, data, measure, peer_environment
from tensorflow_addons_like import ctc

_Call = Callable[[Any], object]


def _nanoseconds_a_frame(
    dataset: data.DataSet, calls: Sequence[_Call], rounds: int
) -> list[float]:
    """Returns each call's time, as the sum of its shortest on each item.

    That leaves out what other programs take. In its turn a call goes through the whole
    set twice, so that the caches hold its own data, and no item has just been read.
    """
    best = [[math.inf] * len(dataset.emissions) for _ in calls]
    for _ in range(rounds):
        for call, times in zip(calls, best, strict=True):
            for index, item in 2 * list(enumerate(dataset.emissions)):
                start = time.perf_counter_ns()
                call(item)
                times[index] = min(times[index], time.perf_counter_ns() - start)
    return [sum(times) / dataset.frames for times in best]


def _text_of(decoder: ctc.Decoder) -> Callable[[Any], str]:
    return lambda item: decoder.decode(item).text


def _model_rows(
    folder: pathlib.Path, scratch: pathlib.Path, rounds: int
) -> Iterator[list[object]]:
    arpa = data.plain_model(folder, scratch)
    model = ctc.LanguageModel.load(arpa, progress=False)
    leads = []
    for dataset in data.load_present(folder, data.SPEECH + data.PIECES):
        decoder = ctc.Decoder(dataset.labels, lm=model, **contenders.MODEL_PRUNING)
        peer = contenders.pyctcdecode_decoder(
            "ctc_beam_decoder",
            contenders.ModelFiles(arpa, dataset.labels_with_empty_blank()),
            decoder.options["lm_weight"],
            decoder.options["word_bonus"],
        )
        for beam in (10, 100):
            calls: list[Callable[[Any], str]] = [
                _text_of(decoder.with_options(beam_width=beam)),
                functools.partial(peer.decode, beam_width=beam),
            ]
            ours, theirs = _nanoseconds_a_frame(dataset, calls, rounds)
            leads.append(theirs / ours)
            texts = (list(map(call, dataset.emissions)) for call in calls)
            yield [
                dataset.name,
                beam,
                f"{ours:,.0f}",
                f"{theirs:,.0f}",
                f"{leads[-1]:.1f}x",
                *(f"{dataset.word_error_rate(own):.2f}" for own in texts),
            ]
    yield ["Geometric mean", *[""] * 3, f"{statistics.geometric_mean(leads):.1f}x"]


def _plain_rows(folder: pathlib.Path, rounds: int) -> Iterator[list[object]]:
    for dataset in data.load_present(folder, (*data.PIECES, "ocr", *data.SPEECH)):
        decoder = ctc.Decoder(dataset.labels)
        narrow = decoder.with_options(beam_width=10, **contenders.PLAIN_PRUNING)
        argmax, *ours = _nanoseconds_a_frame(
            dataset,
            [functools.partial(np.argmax, axis=1), _text_of(decoder), _text_of(narrow)],
            rounds,
        )
        cells = (f"{own:,.0f}, {argmax / own:.2f}" for own in ours)
        yield [dataset.name, f"{argmax:,.0f}", *cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=data.user_path)
    parser.add_argument("--rounds", type=int, default=3, help="turns for each decoder")
    arguments = parser.parse_args()
    measure.print_table(
        "No model: ns a frame, and speed ÷ numpy.argmax's",
        ["Set", "numpy.argmax", "The defaults", "Beam 10, label margin 3.5"],
        _plain_rows(arguments.folder, 3 * arguments.rounds),
    )
    peer_environment.activate()
    with tempfile.TemporaryDirectory() as scratch:
        measure.print_table(
            "With the model, against ctc-beam-decoder at our default weights",
            ["Set", "Beam", "Ours, ns a frame", "Its", "Lead", "Our WER", "Its"],
            _model_rows(arguments.folder, pathlib.Path(scratch), arguments.rounds),
        )


if __name__ == "__main__":
    main()
