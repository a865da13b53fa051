"""Measures the decoder's errors and confidences on a data folder's speech sets."""

import argparse
import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks import contenders, data, measure
from tensorflow_addons_like import ctc

_GRID = {
    "lm_weight": (0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6),
    "word_bonus": (-0.5, 0, 0.5, 1, 1.5, 2),
    "unknown_penalty": (-4, -2, 0, 2, 4),
}
_WIDE = {"beam_width": 200, "label_selection_margin": 10, "beam_margin": 20}
_CURVES = {
    "beam_width": (4, 8, 16, 32, 64, 256),
    "beam_margin": (4, 6, 8, 10, 14, 20),
    "label_selection_margin": (3, 4, 5, 7, 10, 14),
    "label_selection_size": (1, 2, 4, 8, 32),
    "lm_weight": (0.2, 0.3, 0.45, 0.6, 0.8),
    "word_bonus": (-1, 0, 0.6, 1.5, 3),
    "unknown_penalty": (-4, -2, 0, 2, 4),
    "hotword_weight": (2, 3, 5, 8, 12),
}


def _error(dataset: data.DataSet, decoder: ctc.Decoder, **options: Any) -> float:
    results = decoder.with_options(**options).decode_batch(dataset.emissions)
    return dataset.word_error_rate([result.text for result in results])


def _tuned(dataset: data.DataSet, decoder: ctc.Decoder) -> str:
    error, weights = min(
        (_error(dataset, decoder, **dict(zip(_GRID, weights, strict=True))), weights)
        for weights in itertools.product(*_GRID.values())
    )
    return f"{error:.2f} at {weights}"


def _joined_error(dataset: data.DataSet, decoder: ctc.Decoder) -> float:
    whole = data.DataSet(
        dataset.name,
        dataset.labels,
        [np.concatenate(dataset.emissions)],
        [" ".join(dataset.references)],
    )
    return _error(whole, decoder)


def _confidence_auroc(dataset: data.DataSet, decoder: ctc.Decoder) -> float:
    """The chance that a right word has a higher confidence than a wrong one."""
    right: list[float] = []
    wrong: list[float] = []
    results = decoder.decode_batch(dataset.emissions)
    for result, reference in zip(results, dataset.references, strict=True):
        texts = [word.text for word in result.words]
        for edit in Levenshtein.opcodes(texts, reference.split()):
            words = result.words[edit.src_start : edit.src_end]
            (right if edit.tag == "equal" else wrong).extend(
                w.confidence for w in words
            )
    if not (right and wrong):
        return np.nan
    return float((np.sign(np.subtract.outer(right, wrong)).mean() + 1) / 2)


def _slowdown(dataset: data.DataSet, decoder: ctc.Decoder, **options: Any) -> float:
    plain, changed = measure.best_times(
        [
            contenders.ours(dataset, decoder),
            contenders.ours(dataset, decoder, **options),
        ]
    )
    return changed / plain


def _error_rows(
    sets: list[data.DataSet], decoder: ctc.Decoder, hotwords: list[str]
) -> Iterator[list[str]]:
    def error(**options: Any) -> Callable[[data.DataSet], float]:
        return functools.partial(_error, decoder=decoder, **options)

    rows: dict[str, Callable[[data.DataSet], float | str]] = {
        "Greedy": lambda s: s.word_error_rate(contenders.greedy(s)()),
        "No model": error(lm=None),
        "The model, with the defaults": error(),
        f"The best of a grid over {', '.join(_GRID)}": lambda s: _tuned(s, decoder),
        "Beam 200, label margin 10, beam margin 20": error(**_WIDE),
        "All utterances joined into one input": lambda s: _joined_error(s, decoder),
        f"With {len(hotwords):,} hotwords": error(hotwords=hotwords),
        "Time with hotwords, against without": lambda s: (
            f"{_slowdown(s, decoder, hotwords=hotwords):.2f}x"
        ),
        "Word confidence, AUROC": lambda s: f"{_confidence_auroc(s, decoder):.3f}",
    }
    for name, measurement in rows.items():
        cells = map(measurement, sets)
        yield [name, *(x if isinstance(x, str) else f"{x:.2f}" for x in cells)]


def _curve_rows(
    sets: list[data.DataSet], decoder: ctc.Decoder, hotwords: list[str]
) -> Iterator[list[str]]:
    for option, values in _CURVES.items():
        base = decoder.with_options(hotwords=hotwords * (option == "hotword_weight"))
        default = values.index(base.options[option])
        marked = [f"**{v}**" if v == values[default] else str(v) for v in values]
        row = [f"`{option}`", " / ".join(marked)]
        for dataset in sets:
            runs = [contenders.ours(dataset, base, **{option: v}) for v in values]
            errors = [dataset.word_error_rate(run()) for run in runs]
            times = measure.best_times(runs, rounds=3, seconds=0.05)
            row.append(" / ".join(f"{error:.2f}" for error in errors))
            row.append(" / ".join(f"{time / times[default]:.1f}" for time in times))
        yield row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=data.user_path)
    folder = parser.parse_args().folder
    sets = data.load_speech_sets(folder)
    model = ctc.LanguageModel.load(data.model_path(folder))
    decoder = ctc.Decoder(sets[0].labels, blank=data.BLANK, lm=model)
    hotwords = data.hotwords(folder)
    names = [dataset.name for dataset in sets]

    measure.print_table(
        "Word error rate, %", ["", *names], _error_rows(sets, decoder, hotwords)
    )
    measure.print_table(
        "One option changed at a time",
        ["Option", "Values", *(x for name in names for x in (f"{name}, %", "Time"))],
        _curve_rows(sets, decoder, hotwords),
    )


if __name__ == "__main__":
    main()
