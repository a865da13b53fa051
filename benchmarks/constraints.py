"""Measures patterns on `ocr-fields`, and a lexicon beside flashlight on `phones`."""

import argparse
import functools
import pathlib
import random
import re
import string
from collections.abc import Iterator

from benchmarks import data, measure
from tensorflow_addons_like import ctc


def _field_rows(folder: pathlib.Path) -> Iterator[list[object]]:
    fields = data.load_set(folder)
    by_kind = ctc.io.read_patterns(folder / "patterns.tsv")
    ids = ctc.io.read_references(folder / "refs.tsv")
    patterns = [by_kind[id.split("-")[0]] for id in ids]
    plain = ctc.Decoder(fields.labels, blank=data.BLANK)
    compiled = {x: plain.with_options(pattern=x) for x in by_kind.values()}
    decoders = [compiled[pattern] for pattern in patterns]

    def decode(each: list[ctc.Decoder]) -> list[str]:
        return [
            x.decode(item).text for x, item in zip(each, fields.emissions, strict=True)
        ]

    def filter_best() -> list[str]:
        wide = plain.with_options(beam_width=100)
        texts = []
        for pattern, item in zip(patterns, fields.emissions, strict=True):
            best = [x.text for x in wide.decode_nbest(item, 100)]
            texts.append(next((x for x in best if re.fullmatch(pattern, x)), best[0]))
        return texts

    runs = {
        "No pattern": functools.partial(decode, [plain] * len(decoders)),
        "The first match among the 100 best": filter_best,
        "The field's pattern": functools.partial(decode, decoders),
    }
    times = measure.best_times(list(runs.values()))
    for (name, run), seconds in zip(runs.items(), times, strict=True):
        texts = run()
        right = sum(a == b for a, b in zip(texts, fields.references, strict=True))
        matching = sum(map(bool, map(re.fullmatch, patterns, texts)))
        yield [
            name,
            *(f"{100 * count / len(texts):.1f}" for count in (right, matching)),
            f"{1e6 * seconds / len(texts):.1f}",
            f"{seconds / times[0]:.2f}x",
        ]


def _compile_rows(folder: pathlib.Path) -> Iterator[list[object]]:
    decoder = ctc.Decoder(ctc.io.read_labels(folder / "labels.json"), blank=data.BLANK)
    signs, rng = string.ascii_uppercase + string.digits, random.Random(0)
    patterns = {
        **ctc.io.read_patterns(folder / "patterns.tsv"),
        "10,000 codes of 10 characters": "|".join(
            "".join(rng.choices(signs, k=10)) for _ in range(10_000)
        ),
        "(a or b)*a(a or b){30}, refused": "(a|b)*a(a|b){30}",
    }

    def attempt(pattern: str) -> None:
        try:
            decoder.with_options(pattern=pattern)
        except ValueError as error:
            assert "size limit" in str(error)

    for name, pattern in patterns.items():
        (seconds,) = measure.best_times([functools.partial(attempt, pattern)], 1)
        yield [name, f"{1e3 * seconds:,.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=data.user_path)
    folder = parser.parse_args().folder
    measure.print_table(
        "Fields",
        ["", "Right, %", "Matching, %", "µs a field", "Time"],
        _field_rows(folder / "ocr-fields"),
    )
    measure.print_table(
        "Compiling a pattern", ["Pattern", "ms"], _compile_rows(folder / "ocr-fields")
    )


if __name__ == "__main__":
    main()
