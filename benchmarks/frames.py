"""Measures the frame pass: on a large alphabet, in a stream, and from a TopK."""

import argparse
import pathlib
import tempfile
from collections.abc import Iterator
from typing import Any

from benchmarks import data, measure
from tensorflow_addons_like import ctc

_CHUNK_FRAMES = 25
# Those of the comparison with other decoders.
_NARROW: dict[str, Any] = {
    "beam_width": 10,
    "beam_margin": 5,
    "label_selection_size": 5,
    "label_selection_margin": -1,
}


def _speed_row(dataset: data.DataSet, name: str, decoder: ctc.Decoder) -> list[str]:
    items = dataset.emissions
    chunks = [
        [item[i : i + _CHUNK_FRAMES] for i in range(0, len(item), _CHUNK_FRAMES)]
        for item in items
    ]

    def streamed(own: list[Any]) -> str:
        stream = decoder.stream()
        for chunk in own:
            stream.feed(chunk)
        return stream.finish().text

    whole, stream, argmax = measure.best_times(
        [
            lambda: [decoder.decode(item).text for item in items],
            lambda: list(map(streamed, chunks)),
            lambda: [item.argmax(1) for item in items],
        ],
        rounds=20,
        seconds=0.05,
    )
    speed = f"{dataset.frames / whole / 1e3:,.0f}"
    return [name, speed, f"{argmax / whole:.2f}", f"{stream / whole:.2f}"]


def _megabytes(items: list[Any], path: pathlib.Path) -> str:
    with ctc.io.write_emissions(path) as add:
        for number, item in enumerate(items):
            add(str(number), item)
    return f"{path.stat().st_size / 1e6:.2f}"


def _top_k_rows(folder: pathlib.Path, scratch: pathlib.Path) -> Iterator[list[object]]:
    models: dict[pathlib.Path | None, ctc.LanguageModel | None] = {None: None}
    for dataset in data.load_sets(folder):
        if (path := data.model_for(dataset, folder)) and path not in models:
            models[path] = ctc.LanguageModel.load(path, progress=False)
        decoder = ctc.Decoder(dataset.labels, lm=models[path])
        tops = list(map(decoder.top_k, dataset.emissions))
        pairs = [
            (decoder.decode(dense), decoder.decode(top))
            for dense, top in zip(dataset.emissions, tops, strict=True)
        ]
        yield [
            dataset.name,
            f"{len(dataset.labels):,}",
            tops[0].classes.shape[1],
            _megabytes(dataset.emissions, scratch / "dense.npz"),
            _megabytes(tops, scratch / "top.npz"),
            f"{sum(a.text == b.text for a, b in pairs)} of {len(pairs)}",
            f"{max(abs(a.score - b.score) for a, b in pairs):.0e}",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=data.user_path)
    folder = parser.parse_args().folder
    ocr = data.load_set(folder / "ocr")
    decoder = ctc.Decoder(ocr.labels)
    measure.print_table(
        f"{len(ocr.labels):,} classes",
        [
            "Options",
            "Thousands of frames/s",
            "Speed ÷ numpy.argmax's",
            f"Time in chunks of {_CHUNK_FRAMES} ÷ whole",
        ],
        [
            _speed_row(ocr, "The defaults", decoder),
            _speed_row(ocr, "Beam 10, 5 labels", decoder.with_options(**_NARROW)),
        ],
    )
    with tempfile.TemporaryDirectory() as scratch:
        measure.print_table(
            "A TopK against all the classes, both in float32",
            ["Set", "Classes", "k", "All, MB", "TopK, MB", "Same text", "Score gap"],
            _top_k_rows(folder, pathlib.Path(scratch)),
        )


if __name__ == "__main__":
    main()
