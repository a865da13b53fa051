"""Compares the times of words with those that people marked in the sound.

    ./bazelw run //benchmarks:word_times -- DATA

An id begins with its speaker's dialect region. The constants of `Hypothesis.times`
were fitted on the odd regions. Of a decoded text, only the right words count.
"""

import argparse
import collections
import difflib
import json
import pathlib
from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks import data, measure
from tensorflow_addons_like import ctc

_SETS = ("speech-timed", "parakeet-timed")
_CLOSE_SECONDS = 0.05

_Word = tuple[str, float, float]


def _true_words(folder: pathlib.Path) -> dict[str, list[_Word]]:
    words = collections.defaultdict(list)
    for line in ctc.io.read_text(folder / "text/word-times.tsv").splitlines():
        id, start, end, word = line.split("\t")
        words[id].append((word, float(start), float(end)))
    return words


def _errors(truth: list[_Word], found: list[_Word]) -> Iterator[float]:
    said, heard = ([word[0] for word in words] for words in (truth, found))
    for i, j, size in difflib.SequenceMatcher(None, said, heard).get_matching_blocks():
        for true, own in zip(truth[i : i + size], found[j : j + size], strict=True):
            yield from (abs(true[1] - own[1]), abs(true[2] - own[2]))


def _timed(result: ctc.Hypothesis, rate: float) -> list[_Word]:
    pairs = zip(result.words, result.times(rate), strict=True)
    return [(word.text, *times) for word, times in pairs]


def _hits(spans: Sequence[ctc.Span], rate: float) -> list[_Word]:
    lines = ctc.io.format_hits(spans, "jsonl", frame_rate=rate).splitlines()
    return [(x["text"], x["start"], x["end"]) for x in map(json.loads, lines)]


def _rows(speech: data.DataSet, folder: pathlib.Path) -> Iterator[list[object]]:
    decoder, rate = ctc.Decoder(speech.labels), speech.frame_rate
    assert rate is not None
    truths = _true_words(folder)
    ids = ctc.io.read_references(folder / speech.name / "refs.tsv")
    errors: dict[str, tuple[list[float], list[float]]] = {}
    for id, emissions in zip(ids, speech.emissions, strict=True):
        words = [word[0] for word in truths[id]]
        aligned = decoder.align(emissions, " ".join(words))
        decoded = decoder.decode(emissions)
        spikes = [(x.text, x.start / rate, x.end / rate) for x in aligned.words]
        for name, found in {
            "`align`, frames alone": spikes,
            "`align`": _timed(aligned, rate),
            "`decode`": _timed(decoded, rate),
            "`find`": _hits(decoder.find(emissions, sorted(set(words))), rate),
            "`--live`": _hits(decoded.words, rate),
        }.items():
            halves = errors.setdefault(name, ([], []))
            halves[int(id[2]) % 2 == 0].extend(_errors(truths[id], found))
    for name, (fitted, others) in errors.items():
        parts = map(np.array, (fitted, others, fitted + others))
        shown = (
            f"{1e3 * x.mean():.1f}; {np.mean(x <= _CLOSE_SECONDS):.0%}" for x in parts
        )
        yield [f"`{speech.name}`", name, *shown]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=data.user_path, help="the data folder")
    folder = parser.parse_args().data
    measure.print_table(
        "Starts and ends of words: mean error in ms; share within 50 ms",
        ["Set", "Times of", "Speakers fitted on", "Other speakers", "All"],
        (row for x in data.load_present(folder, _SETS) for row in _rows(x, folder)),
    )


if __name__ == "__main__":
    main()
