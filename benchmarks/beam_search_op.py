"""Compares the drop-in op with tf.nn.ctc_beam_search_decoder on a data folder."""

import argparse
import functools
from collections.abc import Callable, Iterator
from typing import Any

import tensorflow as tf

import tensorflow_addons_like.tensorflow as tfal_tf
from benchmarks import data, measure

_SELECTIONS = [(0, -1.0), (0, 10.0), (0, 5.0), (5, -1.0), (2, 5.0)]


def _inputs(dataset: data.DataSet) -> tuple[tf.Tensor, tf.Tensor]:
    """Time first and the blank last, as TensorFlow needs."""
    batch, lengths = dataset.with_blank_at(-1).padded()
    return tf.constant(batch.swapaxes(0, 1)), tf.constant(lengths)


def _paths(result: Any) -> list[list[int]]:
    paths: list[list[int]] = tf.RaggedTensor.from_sparse(result[0][0]).to_list()
    return paths


def _share_equal(ours: Any, theirs: Any) -> str:
    equal = [a == b for a, b in zip(_paths(ours), _paths(theirs), strict=True)]
    return f"{sum(equal)} of {len(equal)}"


def _compare(dataset: data.DataSet, beam: int, rounds: int) -> list[object]:
    inputs = _inputs(dataset)
    results: dict[object, Any] = {}

    def run(decoder: Callable[..., Any]) -> None:
        results[decoder] = decoder(*inputs, beam)

    decoders = (tfal_tf.ctc_beam_search_decoder, tf.nn.ctc_beam_search_decoder)
    ours, theirs = measure.best_times(
        [functools.partial(run, d) for d in decoders], rounds
    )
    speeds = [f"{dataset.frames / seconds:,.0f}" for seconds in (theirs, ours)]
    return [
        dataset.name,
        beam,
        *speeds,
        f"{theirs / ours:,.0f}x",
        _share_equal(*results.values()),
    ]


def _selection_rows(dataset: data.DataSet, beam: int) -> Iterator[list[object]]:
    calls = [
        functools.partial(
            tfal_tf.ctc_beam_search_decoder,
            *_inputs(dataset),
            beam,
            1,
            False,
            size,
            margin,
        )
        for size, margin in _SELECTIONS
    ]
    times = measure.best_times(calls, rounds=3)
    results = [call() for call in calls]
    labels = dataset.with_blank_at(-1).labels
    for selection, seconds, result in zip(_SELECTIONS, times, results, strict=True):
        texts = ["".join(labels[label] for label in path) for path in _paths(result)]
        error = dataset.word_error_rate([text.replace("|", " ") for text in texts])
        yield [
            dataset.name,
            *selection,
            f"{times[0] / seconds:.2f}x",
            _share_equal(result, results[0]),
            f"{error:.2f}" if dataset.is_speech else "",
        ]


def _time_batch(dataset: data.DataSet, threads: int) -> float:
    tf.config.threading.set_intra_op_parallelism_threads(threads)
    call = functools.partial(tfal_tf.ctc_beam_search_decoder, *_inputs(dataset))
    return measure.best_times([call], rounds=20)[0]


def _added_memory(dataset: data.DataSet) -> float:
    inputs, lengths = _inputs(dataset)
    tfal_tf.ctc_beam_search_decoder(
        inputs[:1, :1], [1], 1
    )  # Starts TensorFlow's runtime.
    return measure.added_megabytes(
        lambda: tfal_tf.ctc_beam_search_decoder(inputs, lengths)
    )


def _scaling_row(dataset: data.DataSet) -> list[object]:
    one, two = (
        measure.in_new_process(_time_batch, dataset, threads) for threads in (1, 2)
    )
    return [
        dataset.name,
        f"{one / two:.2f}x",
        f"{measure.in_new_process(_added_memory, dataset):.1f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=data.user_path)
    parser.add_argument(
        "--sets", nargs="+", default=["speech-clean", "speech-noisy", "ocr"]
    )
    parser.add_argument("--rounds", type=int, default=2, help="turns for each op")
    arguments = parser.parse_args()
    sets = [data.load_set(arguments.folder / name) for name in arguments.sets]
    tf.config.threading.set_intra_op_parallelism_threads(1)

    measure.print_table(
        "Frames a second on one thread, label selection off",
        ["Set", "Beam", "TensorFlow", "This op", "Ratio", "Equal best paths"],
        (
            _compare(dataset, beam, arguments.rounds)
            for dataset in sets
            # On a large alphabet TensorFlow needs minutes and gigabytes at beam 100.
            for beam in ((10, 100) if len(dataset.labels) < 1000 else (10,))
        ),
    )
    measure.print_table(
        "Label selection at beam 100, against none",
        ["Set", "Size", "Margin", "Speed", "Equal best paths", "Word error, %"],
        (row for dataset in sets for row in _selection_rows(dataset, 100)),
    )
    measure.print_table(
        "Threads and memory at beam 100",
        ["Set", "Two threads against one", "Added memory, MB"],
        map(_scaling_row, sets),
    )


if __name__ == "__main__":
    main()
