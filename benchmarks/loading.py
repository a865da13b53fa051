"""Measures how long a saved decoder takes to open, beside its model alone."""

import argparse
import pathlib
import string
import tempfile

import numpy as np

from benchmarks import data, measure
from tensorflow_addons_like import ctc

_LABELS = ["", " ", "'", *string.ascii_lowercase]


def _random_model(words: int) -> ctc.LanguageModel:
    """Random words share few prefixes, and so make the largest trie."""
    rng = np.random.default_rng(0)
    letters = rng.integers(ord("a"), ord("z") + 1, (words, 8), dtype=np.uint8)
    text = letters.view("S8").astype(str).reshape(-1, 20)
    return ctc.LanguageModel.build(text.tolist(), order=2)


def _row(name: str, model: ctc.LanguageModel, scratch: pathlib.Path) -> list[str]:
    model_file, decoder_file = scratch / "model.lm", scratch / "decoder.ctc"
    model.save(model_file)
    ctc.Decoder(_LABELS, lm=model).save(decoder_file)
    seconds = measure.best_times(
        [
            lambda: ctc.LanguageModel.load(model_file),
            lambda: ctc.LanguageModel.load(model_file, mmap=True),
            lambda: ctc.Decoder.load(decoder_file),
            lambda: ctc.Decoder.load(decoder_file, mmap=True),
            lambda: ctc.Decoder(_LABELS, lm=ctc.LanguageModel.load(model_file)),
        ],
        rounds=3,
    )
    sizes = (f"{x.stat().st_size / 1e6:.0f}" for x in (model_file, decoder_file))
    return [name, *(f"{1e3 * x:,.0f}" for x in seconds), *sizes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=data.user_path)
    arpa = data.model_path(parser.parse_args().folder)
    models = {
        "The English model": ctc.LanguageModel.load(arpa, progress=False),
        "A million random words": _random_model(1_000_000),
    }
    with tempfile.TemporaryDirectory() as scratch:
        measure.print_table(
            "Opening from the page cache",
            [
                "Model",
                "LanguageModel.load, ms",
                "With mmap",
                "Decoder.load, ms",
                "With mmap",
                "A new decoder from the model's file, ms",
                "The model's file, MB",
                "The decoder's, MB",
            ],
            (_row(*pair, pathlib.Path(scratch)) for pair in models.items()),
        )


if __name__ == "__main__":
    main()
