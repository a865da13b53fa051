"""Measures how soon a stream's words are final after a pause, and what that costs.

./bazelw run //benchmarks:endpointing -- DATA
"""

import argparse

import numpy as np

from benchmarks import data, measure
from tensorflow_addons_like import ctc

_PAUSE_SECONDS = 0.5


def _row(decoder: ctc.Decoder, dataset: data.DataSet, flushes: bool) -> list[object]:
    assert dataset.frame_rate is not None
    pause = round(_PAUSE_SECONDS * dataset.frame_rate)
    flush_after = pause if flushes else None
    stream = decoder.stream(flush_after=flush_after)
    emissions = np.concatenate(dataset.emissions)
    final_at: list[int] = []
    pause_starts = []
    for end in range(1, len(emissions) + 1):
        partial = stream.feed(emissions[end - 1 : end])
        final_at += [end] * len(partial.new_words)
        if partial.silent_frames == pause:
            pause_starts.append(end - pause)
    result = stream.finish()
    final_at += [len(emissions)] * (len(result.words) - len(final_at))
    last_words = np.searchsorted([word.start for word in result.words], pause_starts)
    delays = np.array(final_at)[last_words - 1] - pause_starts
    delays = delays[last_words > 0] / dataset.frame_rate
    errors = ctc.error_rates([" ".join(dataset.references)], [result.text])
    return [
        dataset.name,
        flush_after,
        f"{100 * errors.words.rate:.2f}",
        len(delays),
        f"{np.median(delays):.2f}",
        f"{delays.max():.2f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=data.user_path, help="the data folder")
    folder = parser.parse_args().data
    model = ctc.LanguageModel.load(data.model_path(folder))
    header = ["Set, joined", "flush_after", "WER", "Pauses"]
    header += ["Seconds until the last word is final: median", "Most"]
    rows = (
        _row(ctc.Decoder(dataset.labels, lm=model), dataset, flushes)
        for dataset in data.load_present(folder, data.SPEECH + data.PIECES)
        for flushes in (False, True)
    )
    measure.print_table("Endpointing", header, rows)


if __name__ == "__main__":
    main()
