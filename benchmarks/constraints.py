"""Measures patterns, vocabularies, and a lexicon beside flashlight on `phones`."""

import argparse
import functools
import importlib
import math
import pathlib
import random
import re
import string
import tempfile
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from benchmarks import contenders, data, measure, peer_environment
from tensorflow_addons_like import ctc

_BEAMS = ((32, 9), (64, 12))  # Beam widths and margins.


def _field_rows(folder: pathlib.Path) -> Iterator[list[object]]:
    fields = data.load_set(folder)
    by_kind = ctc.io.read_patterns(folder / "patterns.tsv")
    ids = ctc.io.read_references(folder / "refs.tsv")
    patterns = [by_kind[id.split("-")[0]] for id in ids]
    plain = ctc.Decoder(fields.labels)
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

    runs: dict[str, contenders.Run] = {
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
    decoder = ctc.Decoder(ctc.io.read_labels(folder / "labels.json"))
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


def _speech_rows(folder: pathlib.Path) -> Iterator[list[object]]:
    for name in "speech-clean", "speech-noisy", "parakeet-books":
        dataset = data.load_set(folder / name)
        items, texts = dataset.emissions[:40], dataset.references[:40]
        said = list(dict.fromkeys(" ".join(texts).split()))
        plain = ctc.Decoder(dataset.labels)
        every_word = sorted(set(" ".join(dataset.references).split()))
        every_text = "|".join(map(re.escape, dataset.references))
        decoders = [
            plain,
            plain.with_options(pattern=every_text),
            plain.with_options(vocabulary=said),
            plain.with_options(vocabulary=every_word),
        ]
        for shape, inputs in ("items", items), ("joined", [np.concatenate(items)]):
            # No sentence of the list fits them all.
            chosen = [x for x in decoders if shape == "items" or x is not decoders[1]]
            times = measure.best_times(
                [functools.partial(_decode_all, x, inputs) for x in chosen], 2
            )
            ratios = [f"{seconds / times[0]:.0f}x" for seconds in times[1:]]
            yield [
                f"{name}, {shape}",
                *[""] * (3 - len(ratios)),
                *ratios,
                f"{len(said)}, {len(every_word)}",
            ]


def _decode_all(decoder: ctc.Decoder, inputs: list[NDArray[np.float32]]) -> None:
    for emissions in inputs:
        decoder.decode(emissions)


def _flashlight(
    phones: data.DataSet, lexicon: pathlib.Path, arpa: pathlib.Path
) -> Callable[[int], contenders.Run]:
    """Returns a maker of runs, by the beam's width."""
    flashlight = importlib.import_module("flashlight.lib.text.decoder")
    kenlm = importlib.import_module("flashlight.lib.text.decoder.kenlm")
    dictionary = importlib.import_module("flashlight.lib.text.dictionary")
    entries = ctc.io.read_lexicon(lexicon)
    words = dictionary.Dictionary(["<unk>", *entries])
    model = kenlm.KenLM(str(arpa), words)
    index = {label: i for i, label in enumerate(phones.labels)}
    trie = flashlight.Trie(len(index), index["|"])
    for number, pronunciations in enumerate(entries.values(), 1):
        _, score = model.score(model.start(False), number)
        for spelling in pronunciations:
            trie.insert([index[x] for x in (*spelling, "|")], number, score)
    trie.smear(flashlight.SmearingMode.MAX)

    def at_beam(beam: int) -> contenders.Run:
        # Its best weight, on base-10 logs, and word score.
        weights = (2.5, 1) if beam >= 500 else (2, 0)
        options = flashlight.LexiconDecoderOptions(
            beam, 10, 25, *weights, -math.inf, 0, False, flashlight.CriterionType.CTC
        )
        decoder = flashlight.LexiconDecoder(
            options, trie, model, index["|"], phones.blank, 0, [], False
        )
        return lambda: [
            contenders.flashlight_words(decoder, words, item)
            for item in phones.emissions
        ]

    return at_beam


def _phone_rows(folder: pathlib.Path, peer_beams: list[int]) -> Iterator[list[object]]:
    phones, lexicon = data.load_set(folder / "phones"), folder / "phones/lexicon.txt"
    with tempfile.TemporaryDirectory() as scratch:
        arpa = data.plain_model(folder, pathlib.Path(scratch))
        model = ctc.LanguageModel.load(arpa, progress=False)
        peer = _flashlight(phones, lexicon, arpa)
    plain = ctc.Decoder(phones.labels, lexicon=lexicon, lm=model)
    tuning = ctc.tune(plain, phones.emissions, phones.references, progress=False)
    weights = ", ".join(f"{name} {value:g}" for name, value in tuning.weights.items())
    runs = {
        **{f"flashlight, beam {beam}": peer(beam) for beam in peer_beams},
        "No model": contenders.ours(phones, plain, lm=None),
        "The default weights": contenders.ours(phones, plain),
        f"Tuned: {weights}": contenders.ours(phones, tuning.decoder),
        **{
            f"Tuned, beam {width}, beam margin {margin}": contenders.ours(
                phones,
                tuning.decoder,
                beam_width=width,
                beam_margin=margin,
            )
            for width, margin in _BEAMS
        },
    }
    texts: dict[str, list[str]] = {}

    def run(name: str) -> None:
        texts[name] = runs[name]()

    times = measure.best_times([functools.partial(run, name) for name in runs], 2)
    for name, seconds in zip(runs, times, strict=True):
        yield [
            name,
            f"{phones.word_error_rate(texts[name]):.2f}",
            f"{phones.frames / seconds / 1e3:,.1f}",
            f"{times[0] / seconds:.1f}x",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=data.user_path)
    parser.add_argument("--peer-beams", type=int, nargs="+", default=[50])
    arguments = parser.parse_args()
    fields = arguments.folder / "ocr-fields"
    header = ["", "Right, %", "Matching, %", "µs a field", "Time"]
    measure.print_table("Fields", header, _field_rows(fields))
    measure.print_table("Compiling a pattern", ["Pattern", "ms"], _compile_rows(fields))
    measure.print_table(
        "Speech: time, against no constraint",
        ["", "One of all sentences", "Exact vocabulary", "Larger vocabulary", "Words"],
        _speech_rows(arguments.folder),
    )
    peer_environment.activate()
    measure.print_table(
        "Phones with a lexicon",
        ["", "WER", "k frames/s", "Speed"],
        _phone_rows(arguments.folder, arguments.peer_beams),
    )


if __name__ == "__main__":
    main()
