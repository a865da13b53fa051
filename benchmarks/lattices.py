"""Measures lattices, their confidences and rescoring.

    ./bazelw run //benchmarks:lattices -- DATA [--rescore NAME --cache FILE]

Each speech set is taken apart, and joined into one input. Rescoring takes minutes, so
its scores are kept in the cache.
"""

import argparse
import functools
import json
import pathlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks import data, measure
from tensorflow_addons_like import ctc, huggingface

_WIDE = {"beam_width": 64, "beam_margin": 14, "label_selection_margin": 11}
# The scorer's and the n-gram model's: the defaults, and the best for GPT-2 here.
_WEIGHTS = ((0.5, 0.1), (0.7, 0.05))
_BINS = (0, 0.5, 0.7, 0.9, 0.99, 1.01)


def _joined(speech: data.DataSet) -> data.DataSet:
    return data.DataSet(
        f"{speech.name}, joined",
        speech.labels,
        [np.concatenate(speech.emissions)],
        [" ".join(speech.references)],
    )


def _edit_row(row: NDArray[Any], word: str, truth: NDArray[Any]) -> NDArray[Any]:
    """The next row of the table of edit distances to each beginning of `truth`."""
    steps = np.arange(len(row))
    new = row + 1
    new[1:] = np.minimum(new[1:], row[:-1] + (truth != word))
    result: NDArray[Any] = np.minimum.accumulate(new - steps) + steps
    return result


def _fewest_errors(lattice: ctc.Lattice, reference: str) -> int:
    truth = np.array(reference.split())
    graph = lattice._graph
    rows = {0: np.arange(len(truth) + 1)}
    for node, arcs in enumerate(graph.leaving[:-1]):
        start = rows.pop(node)
        for arc in arcs:
            row = start
            for word in arc.words:
                row = _edit_row(row, word[0], truth)
            rows[arc.target] = np.minimum(rows.get(arc.target, row), row)
    return int(rows[graph.end][-1])


def _are_right(words: Sequence[str], reference: str) -> list[bool]:
    """Which words a best alignment to the reference leaves as they are."""
    truth = np.array(reference.split())
    rows = [np.arange(len(truth) + 1)]
    for word in words:
        rows.append(_edit_row(rows[-1], word, truth))
    right = [False] * len(words)
    i, j = len(words), len(truth)
    while i and j:
        same = bool(words[i - 1] == truth[j - 1])
        if rows[i][j] == rows[i - 1][j - 1] + (not same):
            right[i - 1] = same
            i, j = i - 1, j - 1
        elif rows[i][j] == rows[i - 1][j] + 1:
            i -= 1
        else:
            j -= 1
    return right


def _auroc(confidences: NDArray[Any], right: NDArray[Any]) -> float:
    gaps = confidences[right][:, None] - confidences[~right]
    return float(np.mean((gaps > 0) + 0.5 * (gaps == 0)))


def _lattice_row(decoder: ctc.Decoder, speech: data.DataSet, name: str) -> list[object]:
    lattices = [decoder.lattice(item) for item in speech.emissions]
    words = sum(len(text.split()) for text in speech.references)
    errors = sum(map(_fewest_errors, lattices, speech.references))
    has_rival = [
        len(place) > 1
        for lattice, reference in zip(lattices, speech.references, strict=True)
        for place, right in zip(
            lattice.alternatives(),
            _are_right(lattice.best.text.split(), reference),
            strict=True,
        )
        if not right
    ]
    plain, making, reading = measure.best_times(
        [
            lambda: [decoder.decode(item) for item in speech.emissions],
            lambda: [decoder.lattice(item) for item in speech.emissions],
            lambda: [decoder.lattice(x).alternatives() for x in speech.emissions],
        ],
        rounds=3,
        seconds=0.1,
    )
    return [
        speech.name,
        name,
        f"{speech.word_error_rate([x.best.text for x in lattices]):.2f}",
        f"{100 * errors / words:.2f}",
        f"{100 * np.mean(has_rival):.0f}",
        f"{sum(len(x._graph.arcs) for x in lattices) / words:.1f}",
        f"{making / plain:.2f}×",
        f"{reading / plain:.0f}×",
    ]


def _confidence_rows(
    decoder: ctc.Decoder, speech: data.DataSet
) -> Iterator[list[object]]:
    for name, results in (
        ("decode", [decoder.decode(item) for item in speech.emissions]),
        ("lattice.best", [decoder.lattice(item).best for item in speech.emissions]),
    ):
        confidences = np.array([word.confidence for x in results for word in x.words])
        right = np.concatenate(
            [
                np.array(_are_right(result.text.split(), reference), bool)
                for result, reference in zip(results, speech.references, strict=True)
            ]
        )
        bins = [np.digitize(confidences, _BINS) == i for i in range(1, len(_BINS))]
        gap = sum(abs(np.sum(confidences[x] - right[x])) for x in bins) / len(right)
        yield [
            speech.name,
            name,
            f"{_auroc(confidences, right):.3f}",
            f"{gap:.3f}",
            *(f"{100 * right[x].mean():.0f}% of {x.sum()}" for x in bins),
        ]


def _cached_scorer(
    name: str, path: pathlib.Path
) -> Callable[[str, list[str]], list[float]]:
    lines = path.read_text("utf-8").splitlines() if path.exists() else []
    known = {tuple(key): score for *key, score in map(json.loads, lines)}
    model = functools.cache(lambda: huggingface.CausalLM(name))

    def score(context: str, texts: list[str]) -> list[float]:
        # The model reads no more, so an early change need not void all that follows.
        context = " ".join(context.split(" ")[-64:])
        if new := [text for text in texts if (name, context, text) not in known]:
            with path.open("a", encoding="utf-8") as file:
                for text, value in zip(new, model()(context, new), strict=True):
                    known[name, context, text] = value
                    print(json.dumps([name, context, text, value]), file=file)
        return [known[name, context, text] for text in texts]

    return score


def _rescoring_row(
    decoder: ctc.Decoder, speech: data.DataSet, scorer: Any
) -> list[object]:
    lattices = [decoder.lattice(item) for item in speech.emissions]
    columns = [[x.best for x in lattices]]
    columns += [[x.rescore(scorer, *pair) for x in lattices] for pair in _WEIGHTS]
    rates = (speech.word_error_rate([x.text for x in column]) for column in columns)
    return [speech.name, *(f"{rate:.2f}" for rate in rates)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=data.user_path, help="the data folder")
    parser.add_argument("--rescore", metavar="NAME", help="measure only this model")
    parser.add_argument("--cache", type=data.user_path, default="rescoring.jsonl")
    args = parser.parse_args()
    apart = data.load_speech_sets(args.data)
    sets = [form for speech in apart for form in (speech, _joined(speech))]
    model = ctc.LanguageModel.load(data.model_path(args.data))
    decoder = ctc.Decoder(apart[0].labels, lm=model)
    if args.rescore:
        scorer = _cached_scorer(args.rescore, args.cache)
        rows = (_rescoring_row(decoder, speech, scorer) for speech in sets)
        measure.print_table("Rescoring", ["Set", "WER", *map(str, _WEIGHTS)], rows)
        return

    header = ["Set", "Options", "WER", "WER of the best possible path"]
    header += ["% of wrong words with an alternative", "Arcs a word"]
    header += ["Time against decode", "With alternatives()"]
    searches = {"default": decoder, "wide": decoder.with_options(**_WIDE)}
    rows = (_lattice_row(x, y, name) for name, x in searches.items() for y in sets)
    measure.print_table("Lattices", header, rows)

    header = ["Set", "Confidences of", "AUROC", "Calibration error"]
    header += [f"Right from {edge}" for edge in _BINS[:-1]]
    rows = (row for speech in apart for row in _confidence_rows(decoder, speech))
    measure.print_table("Confidences", header, rows)


if __name__ == "__main__":
    main()
