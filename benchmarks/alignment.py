"""Times `Decoder.align` on six minutes of speech up to sixty, each in one call.

    ./bazelw run //benchmarks:alignment -- DATA

A recording is a speech set's utterances joined end to end, in a new order each time
that they run out. Its words in reverse stand in for another recording's text.
"""

import argparse
import time
import warnings
from collections.abc import Iterator

import numpy as np

from benchmarks import data, measure
from tensorflow_addons_like import ctc

_FRAMES_A_MINUTE = 50 * 60
_MINUTES = (6, 15, 30, 60)


def _order(speech: data.DataSet, frames: int) -> Iterator[int]:
    rng = np.random.default_rng(0)
    while frames > 0:
        for index in rng.permutation(len(speech.emissions)).tolist():
            if frames > 0:
                frames -= len(speech.emissions[index])
                yield index


def _row(speech: data.DataSet, minutes: int) -> list[object]:
    order = list(_order(speech, minutes * _FRAMES_A_MINUTE))
    parts = [speech.emissions[index] for index in order]
    texts = [speech.references[index] for index in order]
    emissions = np.concatenate(parts)
    decoder = ctc.Decoder(speech.labels)
    words: list[ctc.Span] = []
    start = time.perf_counter()
    added = measure.added_megabytes(
        lambda: words.extend(decoder.align(emissions, " ".join(texts)).words)
    )
    seconds = time.perf_counter() - start
    peak = measure.peak_megabytes()

    # An utterance alone is searched whole, and its words cannot stray from it.
    offsets = np.cumsum([0, *map(len, parts)])
    with warnings.catch_warnings(action="ignore"):
        start = time.perf_counter()
        decoder.align(emissions, " ".join(word.text for word in reversed(words)))
        astray = time.perf_counter() - start
        alone = [
            offset + word.start
            for offset, part, text in zip(offsets, parts, texts, strict=False)
            for word in decoder.align(part, text).words
        ]
    same = np.mean([word.start == x for word, x in zip(words, alone, strict=True)])
    figures = f"{seconds:.2f}", f"{added:.0f}", f"{peak:.0f}", f"{100 * same:.1f}"
    return [minutes, len(words), *figures, f"{astray:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=data.user_path, help="the data folder")
    header = ["Minutes", "Words", "Seconds", "MB added", "MB in all"]
    header.append("% of words that start as in their own utterance's alignment")
    header.append("Seconds for another recording's text")
    for speech in data.load_speech_sets(parser.parse_args().data):
        rows = (measure.in_new_process(_row, speech, minutes) for minutes in _MINUTES)
        measure.print_table(f"Alignment of {speech.name}", header, rows)


if __name__ == "__main__":
    main()
