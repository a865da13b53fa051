"""The table of error rates, with greedy decoding's to compare them with."""

from collections.abc import Mapping
from typing import Any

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


def texts(greedy: Greedy | None, item: ctc.io.Item, text: str) -> dict[str, str]:
    """What a Tally needs of an item, by the table's row."""
    return ({"greedy": greedy(item.emissions)} if greedy else {}) | {"decoder": text}


class Tally:
    """Adds up the errors of the decoder and of greedy decoding."""

    def __init__(self, decoder: ctc.Decoder, *, for_report: bool) -> None:
        self._decoder = decoder
        self._for_report = for_report
        self.rows: dict[str, ctc.ErrorRates] = {}

    def add(
        self, id: str, reference: str, texts: Mapping[str, str], hotwords: Any
    ) -> None:
        for name, text in texts.items():
            is_reported = self._for_report and name == "decoder"
            errors = ctc.error_rates(
                {id: reference},
                {id: text},
                fold_to=self._decoder,
                hotwords=hotwords if is_reported else None,
            )
            if not is_reported:  # Let the texts go.
                errors = ctc.ErrorRates(errors.words, errors.characters)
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
