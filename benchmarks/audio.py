"""audio.py DATA: a real model on DATA/audio, apart and joined into ten minutes."""

import argparse
import itertools
import pathlib
import tempfile

import numpy as np
import soundfile
from rapidfuzz.distance import Levenshtein

from benchmarks import data, measure
from tensorflow_addons_like import ctc, huggingface


def _shifts(expected: list[ctc.Span], found: list[ctc.Span]) -> list[int]:
    """For each word that both have, how many frames later it was found."""
    texts = [[word.text for word in words] for words in (expected, found)]
    return [
        found[block.b + i].start - expected[block.a + i].start
        for block in Levenshtein.opcodes(*texts).as_matching_blocks()
        for i in range(block.size)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=data.user_path)
    parser.add_argument("--model", default="facebook/wav2vec2-base-960h")
    parser.add_argument("--minutes", type=float, default=10)
    args = parser.parse_args()
    model = huggingface.AcousticModel(args.model)
    decoder = ctc.Decoder.from_pretrained(args.model)
    references = ctc.io.read_references(args.data / "audio/refs.tsv")
    paths = sorted((args.data / "audio").glob("*.flac"))
    apart = {path: decoder.decode(model(path)) for path in paths}

    order: list[pathlib.Path] = []
    expected: list[ctc.Span] = []
    with tempfile.TemporaryDirectory() as scratch:
        joined = pathlib.Path(scratch, "joined.flac")
        with soundfile.SoundFile(joined, "w", model.sample_rate, 1) as file:
            for path in itertools.cycle(paths):
                seconds = file.frames / model.sample_rate
                if seconds >= 60 * args.minutes:
                    break
                offset = round(seconds * model.frame_rate)
                expected += [
                    word._replace(start=word.start + offset)
                    for word in apart[path].words
                ]
                order.append(path)
                file.write(soundfile.read(path)[0])
        results = []
        megabytes = measure.added_megabytes(lambda: results.append(model(joined)))
    short = measure.added_megabytes(lambda: model(np.zeros(20 * model.sample_rate)))
    whole = decoder.decode(results[0])

    truth = " ".join(references[path.stem] for path in order)
    rows = {"Apart": " ".join(apart[path].text for path in order), "Joined": whole.text}
    rates = {
        name: ctc.error_rates([truth], [text], fold_to=decoder).words.rate
        for name, text in rows.items()
    }
    measure.print_table(
        f"{seconds:.0f} seconds, {len(truth.split()):,} words",
        ["Recordings", "Word errors"],
        [(name, f"{rate:.2%}") for name, rate in rates.items()],
    )
    tenths = np.array_split(_shifts(expected, whole.words), 10)
    measure.print_table(
        "Frames by which a word starts later when joined",
        ["Tenth", "Mean", "Within one frame"],
        [
            (number, f"{part.mean():+.2f}", f"{np.mean(abs(part) <= 1):.0%}")
            for number, part in enumerate(tenths, 1)
        ],
    )
    print(f"\nAdded memory: {megabytes:.0f} MB joined, {short:.0f} MB for 20 seconds")


if __name__ == "__main__":
    main()
