"""Aligns texts as people have them: with figures, cut short, in cues, or a whole book.

    ./bazelw run //benchmarks:scripts -- DATA [TABLE...]

The true place of a word is where it lies when its item is aligned with its own text.
"""

import argparse
import itertools
import pathlib
import tempfile
import time
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks import data, measure
from tensorflow_addons_like import ctc

_SETS = (
    *data.SPEECH,
    "speech-earnings",
    "speech-calls",
    *data.PIECES,
    "parakeet-calls",
)
_UNITS = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
]
_TEENS = (
    "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_FIGURES = {word: str(i) for i, word in enumerate([*_UNITS, *_TEENS.split()])}
_FIGURES |= {word: f"{i}0" for i, word in enumerate(_TENS.split(), 2)}
_BOOK_WORDS = 200_000
# A few items are too short for their text.
_FEWEST_FRAMES = 24


class Recording(NamedTuple):
    emissions: NDArray[np.float32]
    items: list[list[ctc.Span]]  # Each one's words, at their true frames.


def _join(speech: data.DataSet, indices: Sequence[int], pause: float = 0) -> Recording:
    """Puts up to `pause` seconds of silence before each item."""
    rng, decoder = np.random.default_rng(0), ctc.Decoder(speech.labels)
    blank = np.where(np.arange(len(speech.labels)) == speech.blank, 0, -20)
    blank = blank.astype(np.float32)
    parts, items, at = [], [], 0
    for index in indices:
        silence = int(rng.uniform(0, pause) * (speech.frame_rate or 0))
        own, text = speech.emissions[index], speech.references[index]
        spare = max(_FEWEST_FRAMES - len(own), 0)
        parts.append(np.tile(blank, (silence, 1)))
        parts.append(np.concatenate([own, np.tile(blank, (spare, 1))]))
        at += silence
        words = decoder.align(parts[-1], text).words
        items.append([x._replace(start=x.start + at, end=x.end + at) for x in words])
        at += len(parts[-1])
    return Recording(np.concatenate(parts), items)


def _text(words: Sequence[ctc.Span]) -> str:
    return " ".join(word.text for word in words)


def _seconds_off(
    speech: data.DataSet, found: Sequence[ctc.Span], true: Sequence[ctc.Span]
) -> NDArray[np.float64]:
    pairs = zip(found, true, strict=True)
    frames = [max(abs(x.start - y.start), abs(x.end - y.end)) for x, y in pairs]
    return np.array([x / (speech.frame_rate or 0) for x in frames])


def _in_figures(words: list[ctc.Span], joins_digits: bool) -> list[ctc.Span]:
    written: list[ctc.Span] = []
    before = ""
    for word in words:
        text = _FIGURES.get(word.text, word.text)
        if word.text in _UNITS[1:] and before in _TENS.split():
            last = written.pop()
            written.append(last._replace(text=last.text[0] + text, end=word.end))
            before = ""
            continue
        if joins_digits and word.text in _UNITS and before in _UNITS:
            last = written.pop()
            written.append(last._replace(text=last.text + text, end=word.end))
        else:
            written.append(word._replace(text=text))
        before = word.text
    return written


def _numbers(folder: pathlib.Path) -> Iterator[list[object]]:
    yield ["Set", "Digits in a row", "Numbers", "% within 0.1 s", "With no language"]
    names = (
        "speech-calls",
        "speech-spelled",
        "parakeet-calls",
        "speech-earnings",
        "parakeet-earnings",
    )
    for speech in data.load_present(folder, names):
        emissions, items = _join(speech, range(len(speech.emissions)), pause=30)
        for joins in (True, False):
            true = [word for item in items for word in _in_figures(item, joins)]
            is_number = [word.text.isdigit() for word in true]
            row: list[object] = [
                speech.name,
                "one number" if joins else "apart",
                sum(is_number),
            ]
            for language in ("en", None):
                decoder = ctc.Decoder(speech.labels, language=language)
                found = decoder.align(emissions, _text(true)).words
                off = _seconds_off(speech, found, true)[is_number]
                row.append(f"{100 * np.mean(off <= 0.1):.1f}")
            yield row


def _omissions(folder: pathlib.Path) -> Iterator[list[object]]:
    yield [
        "Set",
        "% of items between two others with a word 0.5 s off",
        "% of words 0.2 s off, with phrases left out",
    ]
    for speech in data.load_present(folder, _SETS):
        decoder, count = ctc.Decoder(speech.labels), len(speech.emissions)
        moved = []
        for index in range(1, count - 1):
            emissions, (_, true, _) = _join(speech, range(index - 1, index + 2))
            found = decoder.align(emissions, _text(true)).words
            moved.append(_seconds_off(speech, found, true).max(initial=0) > 0.5)
        emissions, items = _join(speech, range(count))
        rng, words, true = np.random.default_rng(0), itertools.chain(*items), []
        while kept := list(itertools.islice(words, int(rng.integers(4, 16)))):
            true += kept
            list(itertools.islice(words, int(rng.integers(1, 7))))
        found = decoder.align(emissions, _text(true)).words
        off = _seconds_off(speech, found, true) > 0.2
        yield [speech.name, *(f"{100 * np.mean(x):.1f}" for x in (moved, off))]


def _cues(folder: pathlib.Path) -> Iterator[list[object]]:
    yield [
        "Set",
        "Spoken cues",
        "Taken for unspoken",
        "Unspoken cues",
        "Taken for spoken",
    ]
    for speech in data.load_present(folder, _SETS):
        emissions, items = _join(speech, range(len(speech.emissions)), pause=1)
        rng, other = np.random.default_rng(0), " ".join(data.sentences(folder)).split()
        cues = []
        for item in items:
            cues += [(_text(item[i : i + 7]), True) for i in range(0, len(item), 7)]
            if rng.random() < 0.3:
                at = rng.integers(len(other) - 7)
                cues.append((" ".join(other[at : at + rng.integers(1, 8)]), False))
        with tempfile.NamedTemporaryFile("w") as file:
            print(*(text for text, _ in cues), sep="\n", file=file, flush=True)
            script = ctc.io.read_script(file.name, keep_lines=True)
        words = iter(ctc.Decoder(speech.labels).align(emissions, script).words)
        wrong: dict[bool, list[bool]] = {True: [], False: []}
        for text, is_spoken in cues:
            own = list(itertools.islice(words, len(text.split())))
            wrong[is_spoken].append(any(x.start < x.end for x in own) != is_spoken)
        yield [speech.name, *(f(x) for x in wrong.values() for f in (len, sum))]


def _book(folder: pathlib.Path) -> Iterator[list[object]]:
    yield ["Set", "Minutes", "Seconds", "Spoken words", "% in place", "Others placed"]
    prose = [
        (folder / "text" / x).read_text("utf-8") for x in ("alice.txt", "written.tsv")
    ]
    filler = list(
        itertools.islice(itertools.cycle(" ".join(prose).split()), _BOOK_WORDS)
    )
    before, after = filler[: _BOOK_WORDS // 2], filler[_BOOK_WORDS // 2 : _BOOK_WORDS]
    for speech in data.load_present(folder, _SETS):
        minutes = (
            np.cumsum([*map(len, speech.emissions)]) / (speech.frame_rate or 0) / 60
        )
        emissions, items = _join(speech, range(np.searchsorted(minutes, 10)))
        true = [word for item in items for word in item]
        text = " ".join([*before, _text(true), *after])
        start = time.process_time()
        found = ctc.Decoder(speech.labels, language="en").align(emissions, text).words
        seconds = time.process_time() - start
        own = found[len(before) : len(before) + len(true)]
        share = np.mean(_seconds_off(speech, own, true) <= 0.1)
        others = sum(x.aligned for x in found) - sum(x.aligned for x in own)
        yield [
            speech.name,
            f"{minutes[len(items) - 1]:.0f}",
            f"{seconds:.1f}",
            len(true),
            f"{100 * share:.1f}",
            others,
        ]


_TABLES = {"numbers": _numbers, "omissions": _omissions, "cues": _cues, "book": _book}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=data.user_path, help="the data folder")
    parser.add_argument("tables", nargs="*", help=", ".join(_TABLES))
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in args.tables or _TABLES:
        rows = _TABLES[name](args.data)
        measure.print_table(name.capitalize(), list(map(str, next(rows))), rows)


if __name__ == "__main__":
    main()
