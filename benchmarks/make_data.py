"""Makes a benchmark data folder from LibriSpeech and a Hugging Face CTC model.

It needs torch, transformers and soundfile. LibriSpeech is by Vassil Panayotov and
others, under CC BY 4.0: openslr.org/12 has the audio, and openslr.org/11 ARPA files.
"""

import argparse
import gzip
import json
import pathlib
import random
import shutil
from typing import Any

import numpy as np
import soundfile
import torch
from numpy.typing import NDArray
from transformers import AutoModelForCTC, AutoProcessor

_NOISE_DECIBELS = 12
_COMMON_WORDS = 10_000
_DECOY_HOTWORDS = 1000


def _utterances(subset: pathlib.Path, count: int) -> dict[pathlib.Path, str]:
    """A seeded sample of the subset's sound files, with their transcripts."""
    found = {}
    for transcripts in sorted(subset.rglob("*.trans.txt")):
        for line in transcripts.read_text("utf-8").splitlines():
            name, text = line.split(" ", 1)
            found[transcripts.with_name(f"{name}.flac")] = text.lower()
    if not found:
        raise SystemExit(f"{subset}: no *.trans.txt here, so it is not LibriSpeech")
    chosen = random.Random(0).sample(sorted(found), min(count, len(found)))
    return {path: found[path] for path in sorted(chosen)}


class _Recogniser:
    def __init__(self, name: str) -> None:
        self._processor = AutoProcessor.from_pretrained(name)
        self._model = AutoModelForCTC.from_pretrained(name).eval()
        tokenizer = self._processor.tokenizer
        classes = range(self._model.config.vocab_size)
        self._order = sorted(classes, key=lambda i: i != tokenizer.pad_token_id)
        self.labels = [x.lower() for x in tokenizer.convert_ids_to_tokens(self._order)]

    def __call__(self, sound: NDArray[Any], rate: int) -> NDArray[np.float16]:
        inputs = self._processor(sound, sampling_rate=rate, return_tensors="pt")
        with torch.inference_mode():
            logits = self._model(**inputs).logits[0]
        return np.asarray(logits.log_softmax(-1)[:, self._order], np.float16)


def _write_set(
    folder: pathlib.Path,
    utterances: dict[pathlib.Path, str],
    recogniser: _Recogniser,
    noisy: bool,
) -> None:
    rng = np.random.default_rng(0)
    emissions: dict[str, Any] = {}
    for path in utterances:
        sound, rate = soundfile.read(path)
        if noisy:
            loudness = sound.std() / 10 ** (_NOISE_DECIBELS / 20)
            sound += rng.normal(0, loudness, sound.shape)
        emissions[path.stem] = recogniser(sound, rate)
        print(f"{folder.name}: {len(emissions)} of {len(utterances)}")
    folder.mkdir(parents=True)
    np.savez(folder / "emissions.npz", **emissions)
    (folder / "labels.json").write_text(json.dumps(recogniser.labels), "utf-8")
    lines = (f"{path.stem}\t{text}\n" for path, text in utterances.items())
    (folder / "refs.tsv").write_text("".join(lines), "utf-8")


def _copy_model(source: pathlib.Path, target: pathlib.Path) -> list[str]:
    """Writes it in the labels' case, and returns its words, the likeliest first."""
    opener: Any = gzip.open if source.suffix == ".gz" else open
    scores = {}
    with (
        opener(source, "rt", encoding="utf-8") as lines,
        open(target, "w", encoding="utf-8") as copy,
    ):
        section = ""
        for line in map(str.lower, lines):
            copy.write(line)
            if line.startswith("\\"):
                section = line.strip()
            elif section == "\\1-grams:" and len(fields := line.split()) > 1:
                scores[fields[1]] = float(fields[0])
    return sorted(scores, key=lambda word: -scores[word])


def _hotwords(texts: list[str], model_words: list[str]) -> list[str]:
    """The rare words that are spoken, mixed with some that are not."""
    spoken = {word for text in texts for word in text.split()}
    rare = model_words[_COMMON_WORDS:]
    unspoken = [word for word in rare if word.isalpha() and word not in spoken]
    decoys = random.Random(0).sample(unspoken, min(_DECOY_HOTWORDS, len(unspoken)))
    return sorted(spoken.difference(model_words[:_COMMON_WORDS]).union(decoys))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subset", type=pathlib.Path, help="e.g. LibriSpeech/test-other")
    parser.add_argument("arpa", type=pathlib.Path, help="a word model, plain or .gz")
    parser.add_argument("output", type=pathlib.Path, help="a new folder")
    parser.add_argument("--model", default="facebook/wav2vec2-base-960h")
    parser.add_argument("--utterances", type=int, default=200)
    arguments = parser.parse_args()
    output = arguments.output
    if output.exists():
        raise SystemExit(f"{output} exists already")
    utterances = _utterances(arguments.subset, arguments.utterances)
    try:
        for folder in ("lm", "text"):
            (output / folder).mkdir(parents=True)
        words = _copy_model(arguments.arpa, output / "lm/model.arpa")
        hotwords = _hotwords(list(utterances.values()), words)
        (output / "text/hotwords.txt").write_text("\n".join(hotwords) + "\n", "utf-8")
        recogniser = _Recogniser(arguments.model)
        _write_set(output / "speech-clean", utterances, recogniser, noisy=False)
        _write_set(output / "speech-noisy", utterances, recogniser, noisy=True)
    except BaseException:
        shutil.rmtree(output, ignore_errors=True)
        raise


if __name__ == "__main__":
    main()
