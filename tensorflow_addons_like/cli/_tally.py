"""The table of error rates, with greedy decoding's to compare them with."""

import threading
from collections.abc import Mapping

import numpy as np

from tensorflow_addons_like import ctc
from tensorflow_addons_like.cli import _frames


class Greedy:
    """Takes each frame's best label."""

    def __init__(self, decoder: ctc.Decoder) -> None:
        options = decoder.options
        self._classes = len(decoder.labels)
        self._speller = ctc.Decoder(
            decoder.labels,
            blank=options["blank"],
            word_boundary=options["word_boundary"],
            joiner=options["joiner"],
            direction=options["direction"],
            input_type="probabilities",
        )

    def __call__(self, emissions: _frames.Emissions) -> str:
        best = _frames.best_classes(emissions)
        certain = np.zeros((len(best), self._classes), np.float16)
        certain[np.arange(len(best)), best] = 1
        return self._speller.decode(certain).text


def greedy_for(decoder: ctc.Decoder) -> Greedy | None:
    """None with a lexicon: the best labels are then phones, not words."""
    return Greedy(decoder) if decoder.options["lexicon"] is None else None


class Tally:
    """Adds up the errors of the decoder and of greedy decoding, from any thread."""

    def __init__(self, decoder: ctc.Decoder) -> None:
        self._decoder = decoder
        self._greedy = greedy_for(decoder)
        self._lock = threading.Lock()
        self.rows: dict[str, ctc.ErrorRates] = {}

    def add(self, item: ctc.io.Item, reference: str, text: str) -> None:
        texts = {"greedy": self._greedy(item.emissions)} if self._greedy else {}
        for name, found in {**texts, "decoder": text}.items():
            errors = ctc.error_rates(reference, found, fold_to=self._decoder)
            with self._lock:
                self.rows[name] = self.rows.get(name, ctc.ErrorRates()) + errors


def _cell(errors: ctc.Errors) -> str:
    rate = f"{errors.rate:.2%}" if errors.length else "-"
    return f"{rate} ({errors.edits}/{errors.length})"


def table(rows: Mapping[str, ctc.ErrorRates]) -> str:
    lines = [["", "word errors", "character errors"]]
    lines += [[name, _cell(x.words), _cell(x.characters)] for name, x in rows.items()]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        f"{name:<{widths[0]}}  {words:>{widths[1]}}  {characters:>{widths[2]}}"
        for name, words, characters in lines
    )
