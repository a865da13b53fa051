"""Measures KenLM's binary files and mixtures against our own format."""

import argparse
import functools
import importlib
import math
import pathlib
import subprocess
import tempfile
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks import data, measure, peer_environment
from tensorflow_addons_like import ctc

_STRUCTURES = {
    "probing": "probing",
    "quantised trie": "-q 8 -b 8 trie",
    "with compressed pointers": "-q 8 -b 8 -a 255 trie",
}
_FRAMES_AN_HOUR = 50 * 3600


def _build(program: pathlib.Path, arpa: pathlib.Path, flags: str, out: str) -> str:
    command = [str(program), "-S", "1G", *flags.split(), str(arpa), out]
    subprocess.run(command, check=True, capture_output=True)
    return out


def _files(paths: dict[str, str], sentences: list[str]) -> Iterator[list[str]]:
    kenlm: Any = importlib.import_module("kenlm")
    for name, path in paths.items():
        first_word = pathlib.Path(path).read_bytes().rindex(b"<unk>\0")

        def open_and_list(path: str = path, start: int = first_word) -> object:
            # Its Python module cannot list the words, so this does the least work.
            with open(path, "rb") as file:
                file.seek(start)
                return kenlm.Model(path), file.read().split(b"\0")

        calls = [
            functools.partial(ctc.LanguageModel.load, path, mmap=True),
            functools.partial(kenlm.Model, path),
        ]
        times = measure.best_times([*calls, open_and_list])
        ours, theirs = ctc.LanguageModel.load(path), kenlm.Model(path)
        start = time.process_time()
        compiled = ours.compile(progress=False)
        converting = time.process_time() - start
        gap = max(
            abs(model.score(x) / math.log(10) / theirs.score(x) - 1)
            for model in (ours, compiled)
            for x in sentences
        )
        opening = [f"{1000 * x:.1f}" for x in times]
        yield [name, *opening, f"{converting:.1f}", f"{gap:.1e}"]


def _decoding(
    models: dict[str, ctc.LanguageModel], sets: list[data.DataSet]
) -> list[list[str]]:
    rows = [[name] for name in models]
    for dataset in sets:
        calls = [
            functools.partial(
                ctc.Decoder(dataset.labels, lm=model).decode_batch,
                dataset.emissions,
                num_threads=1,
            )
            for model in models.values()
        ]
        times = measure.best_times(calls, rounds=7, seconds=0.1)
        for row, call, seconds in zip(rows, calls, times, strict=True):
            errors = dataset.word_error_rate([result.text for result in call()])
            row.append(f"{seconds / times[0]:.2f}×, {errors:.2f}")
    return rows


def _stream_megabytes(model: ctc.LanguageModel, dataset: data.DataSet) -> str:
    frames = np.concatenate(dataset.emissions)
    decoder = ctc.Decoder(dataset.labels, lm=model)

    def listen() -> None:
        stream = decoder.stream()
        for _ in range(10 * _FRAMES_AN_HOUR // len(frames)):
            for start in range(0, len(frames), 500):
                stream.feed(frames[start : start + 500])

    return f"{measure.added_megabytes(listen):.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=data.user_path, help="the data folder")
    parser.add_argument("build_binary", type=data.user_path, help="KenLM's program")
    args = parser.parse_args()
    peer_environment.activate()
    sets = data.load_speech_sets(args.data)
    spoken = {text for dataset in sets for text in dataset.references}
    sentences = [x for x in data.sentences(args.data) if x not in spoken]
    if not sentences:
        raise SystemExit(f"{args.data}: text/sentences.tsv is needed")

    with tempfile.TemporaryDirectory() as scratch:
        arpa = data.plain_model(args.data, pathlib.Path(scratch))
        paths = {
            name: _build(args.build_binary, arpa, flags, f"{scratch}/{i}.bin")
            for i, (name, flags) in enumerate(_STRUCTURES.items())
        }
        header = ["File", "Opening, ms", "KenLM's", "KenLM's, with the words"]
        header += ["Converting, s", "Largest relative gap to KenLM's score"]
        measure.print_table("KenLM's files", header, _files(paths, sentences))

        ctc.LanguageModel.load(arpa).save(f"{scratch}/own")
        models = {"our own format": ctc.LanguageModel.load(f"{scratch}/own")}
        models |= {name: ctc.LanguageModel.load(path) for name, path in paths.items()}
    own, probing = models["our own format"], models["probing"]
    small = ctc.LanguageModel.build(sentences)
    mix = functools.partial(ctc.LanguageModel.mix, shares=[0.9, 0.1])
    models["our own, mixed with a small model"] = mix([own, small])
    models["probing, mixed with the small model"] = mix([probing, small])
    models["our own, mixed with the trie"] = mix([own, models["quantised trie"]])
    rows = _decoding(models, sets)
    for row, model in zip(rows, models.values(), strict=True):
        row.append(_stream_megabytes(model, sets[0]))
    header = ["Model", *(f"{x.name}: time, WER" for x in sets), "Ten-hour stream, MB"]
    measure.print_table("Decoding", header, rows)

    (seconds,) = measure.best_times([lambda: mix([own, small])])
    added = measure.added_megabytes(lambda: [mix([own, small]) for _ in range(100)])
    print(f"\nMixing with the small model of {small.counts[0]:,} words takes", end=" ")
    print(f"{1000 * seconds:.1f} ms and {added / 100:.2f} MB.")


if __name__ == "__main__":
    main()
