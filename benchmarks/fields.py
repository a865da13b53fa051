"""Measures what a result's confidence tells of a field, on `ocr-fields`."""

import argparse
import pathlib
import string
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks import data, measure
from tensorflow_addons_like import ctc

_THRESHOLDS = (0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
_CLEAR = 0.9  # The least probability of a sign that is added.


class _Field(NamedTuple):
    kind: str
    decoder: ctc.Decoder
    emissions: NDArray[np.float32]
    truth: str
    result: ctc.Hypothesis

    @property
    def is_right(self) -> bool:
        return self.result.text == self.truth


def _load(folder: pathlib.Path) -> list[_Field]:
    dataset = data.load_set(folder)
    patterns = ctc.io.read_patterns(folder / "patterns.tsv")
    decoders = {k: ctc.Decoder(dataset.labels, pattern=x) for k, x in patterns.items()}
    kinds = [id.split("-")[0] for id in ctc.io.read_references(folder / "refs.tsv")]
    return [
        _Field(kind, decoders[kind], item, truth, decoders[kind].decode(item))
        for kind, item, truth in zip(
            kinds, dataset.emissions, dataset.references, strict=True
        )
    ]


def _threshold_rows(fields: list[_Field]) -> Iterator[list[object]]:
    def count(half: list[_Field], right: bool, least: float) -> str:
        own = [x.result.confidence for x in half if x.is_right == right]
        return f"{sum((x >= least) == right for x in own)} of {len(own)}"

    halves = fields[::2], fields[1::2]
    for least in _THRESHOLDS:
        yield [
            least,
            *(count(x, right, least) for x in halves for right in (True, False)),
        ]


def _dropped_rows(fields: list[_Field]) -> Iterator[list[object]]:
    """Adds real frames to each right field: a clear sign, between two blanks."""
    frames = np.concatenate([x.emissions for x in fields])
    is_clear = frames.max(axis=1) >= np.log(_CLEAR)
    best = frames.argmax(axis=1)
    is_space = np.array([x.isspace() for x in fields[0].decoder.labels])[best]
    is_blank = best == fields[0].decoder.options["blank"]
    signs, blanks = (
        frames[is_clear & ~is_blank & ~is_space],
        frames[is_clear & is_blank],
    )
    right = [x for x in fields if x.is_right]
    # Lower than this is lower than 98% of the right ones.
    bar = sorted(x.result.confidence for x in right)[len(right) // 50]
    rng = np.random.default_rng(0)
    for place in "start", "middle", "end":
        confidences = []
        for field in right * 5:
            tokens = field.result.tokens
            inner = tokens[rng.integers(1, len(tokens))].start
            at = {"start": 0, "middle": inner, "end": len(field.emissions)}[place]
            added = [rng.choice(x) for x in (blanks, signs, blanks)]
            result = field.decoder.decode(np.insert(field.emissions, at, added, axis=0))
            # Otherwise it took the sign in, perhaps as another.
            if not any(x.start == at + 1 for x in result.tokens):
                confidences.append(result.confidence)
        lower = sum(x < bar for x in confidences)
        yield [place, len(confidences), lower, f"{max(confidences):.1e}", f"{bar:.1e}"]


def _container_check(text: str) -> int:
    """ISO 6346: 0 for a valid number."""
    letters = [x for x in range(10, 39) if x % 11]
    values = [int(x) if x.isdigit() else letters[ord(x) - ord("A")] for x in text]
    return (sum(x << i for i, x in enumerate(values[:-1])) - values[-1]) % 11


def _iban_check(text: str) -> int:
    return int("".join(str(int(x, 36)) for x in text)) % 97


def _check_rows(fields: list[_Field]) -> Iterator[list[object]]:
    """The set's check digits are random, so a text passes if it checks as the truth.

    For a misprint, the truth has one digit other than the picture.
    """
    containers = [x for x in fields if x.kind == "container"]
    lists = [x.decoder.decode_nbest(x.emissions, 100) for x in containers]

    def find(
        results: list[ctc.Hypothesis],
        check: Callable[[str], int],
        least: float,
        truth: str,
    ) -> str | None:
        sure = (x.text for x in results if x.confidence >= least)
        return next((text for text in sure if check(text) == check(truth)), None)

    def count(
        check: Callable[[str], int], least: float, truths: list[list[str]]
    ) -> list[str]:
        found = [
            (text := find(results, check, least, truth)) and text == truth
            for results, own in zip(lists, truths, strict=True)
            for truth in own
        ]
        return [f"{100 * found.count(x) / len(found):.1f}" for x in (True, False)]

    misprinted = [
        [
            x.truth[:at] + digit + x.truth[at + 1 :]
            for at in range(4, 11)
            for digit in string.digits
            if digit != x.truth[at]
        ]
        for x in containers
    ]
    yield ["None", "", *count(len, 0, [[x.truth] for x in containers]), "", ""]
    for name, check in ("Modulo 11", _container_check), ("Modulo 97", _iban_check):
        for least in (0, *_THRESHOLDS):
            as_printed = count(check, least, [[x.truth] for x in containers])
            mended = sum(
                not x.is_right and find(results, check, least, x.truth) == x.truth
                for x, results in zip(containers, lists, strict=True)
            )
            yield [name, least, *as_printed, mended, count(check, least, misprinted)[1]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=data.user_path)
    fields = _load(parser.parse_args().folder / "ocr-fields")
    counts = ["right kept", "wrong refused"]
    measure.print_table(
        "Thresholds",
        ["Least", *(f"{half}: {x}" for half in ("Even", "Odd") for x in counts)],
        _threshold_rows(fields),
    )
    measure.print_table(
        "A clear sign that the pattern drops",
        ["At the", "Inputs", "Under 98% of right fields", "Highest", "That bar"],
        _dropped_rows(fields),
    )
    measure.print_table(
        "Check digits of container numbers, %",
        ["Check", "Least", "Right", "Wrong", "Fields mended", "Misprints made valid"],
        _check_rows(fields),
    )


if __name__ == "__main__":
    main()
