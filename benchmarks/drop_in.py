"""drop_in.py DATA: compat.pyctcdecode beside the real one, both at their defaults."""

import argparse
import importlib
import pathlib
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Any

from benchmarks import data, measure, peer_environment
from tensorflow_addons_like import ctc
from tensorflow_addons_like.compat import pyctcdecode


def _row(
    decoders: list[Any], dataset: data.DataSet, call: Callable[[Any, Any], str]
) -> list[str]:
    """The two take turns on each item, so that a slow spell meets both."""
    seconds = [0.0, 0.0]
    texts: list[list[str]] = [[], []]
    for item in dataset.emissions:
        for index, decoder in enumerate(decoders):
            start = time.process_time()
            texts[index].append(call(decoder, item))
            seconds[index] += time.process_time() - start
    rates = [ctc.error_rates(dataset.references, one).words.rate for one in texts]
    return [f"{seconds[1] / seconds[0]:.0f}×", *(f"{100 * rate:.2f}" for rate in rates)]


def _rows(
    folder: pathlib.Path, names: list[str], scratch: pathlib.Path
) -> Iterator[list[str]]:
    real = importlib.import_module("pyctcdecode")
    arpa, hotwords = data.plain_model(folder, scratch), data.hotwords(folder)
    calls: dict[str, Callable[[Any, Any], str]] = {
        "decode": lambda decoder, item: decoder.decode(item),
        "decode_beams": lambda decoder, item: decoder.decode_beams(item)[0][0],
        "100 hotwords": lambda decoder, item: decoder.decode(
            item, hotwords=hotwords[:100]
        ),
    }
    decoders: list[Any] = []
    labels: list[str] = []
    for name in names:
        dataset = data.load_set(folder / name)
        if labels != (labels := dataset.labels_with_empty_blank()):
            decoders = [
                x.build_ctcdecoder(labels, str(arpa)) for x in (pyctcdecode, real)
            ]
        for title, call in calls.items():
            yield [name, title, *_row(decoders, dataset, call)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=data.user_path)
    parser.add_argument("sets", nargs="*", default=[data.SPEECH[0], data.PIECES[0]])
    args = parser.parse_args()
    peer_environment.activate()
    with tempfile.TemporaryDirectory() as scratch:
        measure.print_table(
            "compat.pyctcdecode against pyctcdecode",
            ["Set", "Call", "Our lead", "Our WER", "Its WER"],
            _rows(args.data, args.sets, pathlib.Path(scratch)),
        )


if __name__ == "__main__":
    main()
