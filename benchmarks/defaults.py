"""Measures how errors and time on the speech sets follow each option."""

import argparse
from collections.abc import Iterator

from benchmarks import contenders, data, measure
from tensorflow_addons_like import ctc

_CURVES = {
    "beam_width": (4, 8, 16, 32, 64, 256),
    "beam_margin": (4, 6, 8, 10, 14, 20),
    "label_selection_margin": (3, 4, 5, 7, 10, 14),
    "label_selection_size": (1, 2, 4, 8, 32),
    "lm_weight": (0.3, 0.45, 0.6, 0.75, 0.9),
    "word_bonus": (-1, 0, 0.3, 1.5, 3),
    "unknown_penalty": (-4, -2, 0, 2, 4),
    "hotword_weight": (3, 5, 8, 12, "auto"),
}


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
    decoder = ctc.Decoder(sets[0].labels, lm=model)
    measure.print_table(
        "One option changed at a time",
        ["Option", "Values", *(x for s in sets for x in (f"{s.name}, %", "Time"))],
        _curve_rows(sets, decoder, data.hotwords(folder)),
    )


if __name__ == "__main__":
    main()
