"""Measures the decoder's errors on every set of a data folder, beside its peers'."""

import argparse
import functools
import logging
import pathlib
import tempfile
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks import contenders, data, measure, peer_environment
from tensorflow_addons_like import ctc

_MARKS = ",.;:!?"
_WIDE = {"beam_width": 200, "label_selection_margin": 10, "beam_margin": 20}
_HOTWORD_WEIGHTS: tuple[Any, ...] = ("auto", 5)
_PEER = "ctc_beam_decoder"  # pyctcdecode's search, compiled.
_BEAM = 32

_load_model = functools.cache(ctc.LanguageModel.load)


def _texts(dataset: data.DataSet, decoder: ctc.Decoder, **options: Any) -> list[str]:
    results = decoder.with_options(**options).decode_batch(dataset.emissions)
    return [result.text for result in results]


def _percents(errors: ctc.ErrorRates) -> list[str]:
    return [f"{100 * x.rate:.2f}" for x in (errors.words, errors.characters)]


def _marks(texts: Sequence[str]) -> int:
    return sum(text.count(mark) for text in texts for mark in _MARKS)


def _runs(
    dataset: data.DataSet, model: pathlib.Path | None, scratch: pathlib.Path | None
) -> Iterator[tuple[str, list[str]]]:
    """Yields each way to decode the set, with its texts. Peers need `scratch`."""
    decoder = ctc.Decoder(dataset.labels)
    yield "Greedy", contenders.best_path(dataset, decoder)
    yield "No model", _texts(dataset, decoder)
    if model is None:
        return
    decoder = decoder.with_options(lm=_load_model(model))
    yield "The model, with the defaults", _texts(dataset, decoder)
    tuning = ctc.tune(decoder, dataset.emissions, dataset.references)
    weights = ", ".join(f"{weight:g}" for weight in tuning.weights.values())
    column = tuning.metric == "character"
    before, after = (_percents(x)[column] for x in (tuning.before, tuning.after))
    title = f"Tuned to {weights}; held-out {tuning.metric}s {before} to {after}"
    yield title, _texts(dataset, tuning.decoder)
    # The peer finds words only between spaces.
    if scratch and any(" " in text for text in dataset.references):
        labels = tuple(dataset.labels_with_empty_blank())
        files = _model_files(data.unpacked(model, scratch), labels)
        run = contenders.pyctcdecode_like(_PEER, dataset, files, _BEAM)
        alpha, beta = contenders.peer_weights(dataset)
        yield f"ctc-beam-decoder at {alpha:g}, {beta:g}", run()


@functools.cache
def _model_files(arpa: pathlib.Path, labels: tuple[str, ...]) -> contenders.ModelFiles:
    return contenders.ModelFiles(arpa, list(labels))


def _set_rows(
    sets: list[data.DataSet], folder: pathlib.Path, scratch: pathlib.Path | None
) -> Iterator[list[str]]:
    for dataset in sets:
        if (folder / dataset.name / "lexicon.txt").exists():
            continue  # Its labels are phones, which its texts cannot be compared with.
        marks = _marks(dataset.references)
        for title, texts in _runs(dataset, data.model_for(dataset, folder), scratch):
            errors = _percents(ctc.error_rates(dataset.references, texts))
            written = f"{_marks(texts)} of {marks}" if marks else ""
            yield [f"`{dataset.name}`", title, *errors, written]


def _hotword_rows(
    sets: list[data.DataSet], decoder: ctc.Decoder, hotwords: list[str]
) -> Iterator[list[object]]:
    decoders = {"No hotwords": decoder} | {
        f"{weight}": decoder.with_options(hotwords=hotwords, hotword_weight=weight)
        for weight in _HOTWORD_WEIGHTS
    }
    for dataset in sets:
        runs = [contenders.ours(dataset, each) for each in decoders.values()]
        times = measure.best_times(runs, rounds=3)
        for title, run, seconds in zip(decoders, runs, times, strict=True):
            texts = run()
            yield [
                f"`{dataset.name}`",
                title,
                f"{dataset.word_error_rate(texts):.2f}",
                *data.misses_and_false_alarms(dataset.references, texts, set(hotwords)),
                f"{seconds / times[0]:.2f}x",
            ]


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


def _speech_rows(sets: list[data.DataSet], decoder: ctc.Decoder) -> Iterator[list[str]]:
    for dataset in sets:
        joined = decoder.decode(np.concatenate(dataset.emissions))
        yield [
            f"`{dataset.name}`",
            f"{dataset.word_error_rate(_texts(dataset, decoder, **_WIDE)):.2f}",
            _percents(ctc.error_rates(" ".join(dataset.references), joined))[0],
            f"{_confidence_auroc(dataset, decoder):.3f}",
        ]


def _blurred_rows(with_peers: bool) -> Iterator[list[str]]:
    dataset = data.blurred_spikes()
    decoder = ctc.Decoder(dataset.labels)
    runs = {
        "Greedy": contenders.greedy(dataset),
        "This decoder, with the defaults": contenders.ours(dataset, decoder),
    }
    for beam in (5, _BEAM) if with_peers else ():
        runs[f"fast-ctc-decode, beam {beam}"] = contenders.fast_ctc_decode(
            dataset, beam
        )
    times = measure.best_times(list(runs.values()), rounds=3)
    for (title, run), seconds in zip(runs.items(), times, strict=True):
        errors = _percents(ctc.error_rates(dataset.references, run()))[1]
        yield [title, errors, f"{dataset.frames / seconds / 1e3:,.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=data.user_path)
    parser.add_argument("--no-peers", action="store_true", help="install nothing")
    args = parser.parse_args()
    folder = args.folder
    if not args.no_peers:
        peer_environment.activate()
        logging.disable(logging.WARNING)
    sets = data.load_sets(folder)
    with tempfile.TemporaryDirectory() as scratch:
        measure.print_table(
            "Errors, %. Tuned are lm_weight, word_bonus and unknown_penalty",
            ["Set", "Decoding", "Words", "Characters", f"Marks `{_MARKS}` written"],
            _set_rows(sets, folder, None if args.no_peers else pathlib.Path(scratch)),
        )
    measure.print_table(
        "Blurred spikes",
        ["Decoding", "Errors, %", "k frames/s"],
        _blurred_rows(not args.no_peers),
    )
    if speech := [dataset for dataset in sets if dataset.name in data.SPEECH]:
        model = _load_model(data.model_path(folder))
        decoder = ctc.Decoder(speech[0].labels, lm=model)
        hotwords = data.hotwords(folder)
        measure.print_table(
            f"The model and {len(hotwords):,} hotwords",
            ["Set", "Weight", "Word errors, %", "Misses", "False alarms", "Time"],
            _hotword_rows(speech, decoder, hotwords),
        )
        measure.print_table(
            "With the model",
            [
                "Set",
                "Word errors at beam 200, label margin 10, beam margin 20, %",
                "With all utterances joined, %",
                "Word confidence, AUROC",
            ],
            _speech_rows(speech, decoder),
        )


if __name__ == "__main__":
    main()
