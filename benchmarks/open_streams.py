"""Times TensorFlow's `feed`, and its memory, with many streams open at once."""

import argparse
import concurrent.futures
import pathlib
import time

from benchmarks import data, measure
from tensorflow_addons_like import ctc

_COUNTS = (1000, 10_000)
_THREADS = 8
_CHUNKS = 4
_CHUNK_FRAMES = 25


def _row(folder: pathlib.Path, count: int) -> list[str]:
    import tensorflow as tf

    import tensorflow_addons_like.tensorflow as tfal_tf

    dataset = data.load_speech_sets(folder)[0]
    lm = ctc.LanguageModel.load(data.model_path(folder))
    decoder = ctc.Decoder(dataset.labels, lm=lm)
    frames = _CHUNKS * _CHUNK_FRAMES
    items = [item[:frames] for item in dataset.emissions if len(item) >= frames]
    whole = [decoder.decode(item).text.encode() for item in items]
    chunks = [tf.split(item, _CHUNKS) for item in items]
    module = tfal_tf.CTCDecoder(decoder)
    feed = tf.function(
        lambda index, chunk, last: module.feed(index, chunk, last).text,
        input_signature=[
            tf.TensorSpec([], tf.int32),
            tf.TensorSpec([None, None]),
            tf.TensorSpec([], tf.bool),
        ],
    )
    equal = [False] * count

    def send(thread: int, step: int) -> None:
        for index in range(thread, count, _THREADS):
            item = index % len(items)
            text = feed(index, chunks[item][step], step == _CHUNKS - 1)
            equal[index] = text.numpy() == whole[item]

    def run() -> None:
        with concurrent.futures.ThreadPoolExecutor(_THREADS) as pool:
            for step in range(_CHUNKS):
                list(pool.map(send, range(_THREADS), [step] * _THREADS))

    feed(-1, chunks[0][0], True)
    start = time.process_time()
    megabytes = measure.added_megabytes(run)
    seconds = time.process_time() - start
    return [
        f"{count:,}",
        f"{sum(equal):,}",
        f"{1e6 * seconds / (count * _CHUNKS):.0f}",
        f"{megabytes:.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=data.user_path)
    folder = parser.parse_args().folder
    measure.print_table(
        f"{_CHUNKS} chunks of {_CHUNK_FRAMES} frames each, from {_THREADS} threads",
        ["Open streams", "Equal to `decode`", "CPU µs a chunk", "Peak MB added"],
        (measure.in_new_process(_row, folder, count) for count in _COUNTS),
    )


if __name__ == "__main__":
    main()
