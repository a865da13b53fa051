"""Measures hotwords on the LibriSpeech biasing benchmark of Le and others (2021)."""

import argparse
import collections
import importlib
import logging
import pathlib
import random
from collections.abc import Callable, Iterator

from rapidfuzz.distance import Levenshtein

from benchmarks import data, measure, peer_environment
from tensorflow_addons_like import ctc

_SETS = ("parakeet-books", *data.SPEECH)
_LARGE_LIST = 2000
_SHORT_NAMES = (
    "ada amy ann ava ben bob dan eli eva ian ida ivy jan jay jim joe ken kim lee leo "
    "liz max mia ned pam ray roy sam ted zoe"
)

_Lists = list[list[str]]  # The hotwords of each item.
_Run = Callable[[_Lists], list[str]]


def _lists(folder: pathlib.Path, dataset: data.DataSet) -> dict[str, _Lists]:
    ids = ctc.io.read_references(folder / dataset.name / "refs.tsv")
    lines = (folder / "text/biasing.tsv").read_text("utf-8").splitlines()
    rows = {id: cells for id, *cells in (line.split("\t") for line in lines)}
    own = [rows[id][1].split() for id in ids]
    rare = {word for id in ids for word in rows[id][0].split()}
    others = sorted({word for words in own for word in words} - rare)
    large = sorted(rare) + random.Random(0).sample(others, _LARGE_LIST - len(rare))
    return {"About 100 each": own, f"One of {_LARGE_LIST:,}": [large] * len(own)}


def _rates(references: list[str], texts: list[str], lists: _Lists) -> str:
    """Errors in all words, in listed ones, and in the rest.

    An error belongs to the word that was said, and an insertion to the word itself.
    """
    words: collections.Counter[bool] = collections.Counter()
    errors: collections.Counter[bool] = collections.Counter()
    for reference, text, hotwords in zip(references, texts, lists, strict=True):
        said, written, listed = reference.split(), text.split(), set(hotwords)
        words.update(word in listed for word in said)
        errors.update(
            (written[x.dest_pos] if x.tag == "insert" else said[x.src_pos]) in listed
            for x in Levenshtein.editops(said, written)
        )
    shares = [errors.total() / words.total()]
    shares += [errors[is_listed] / words[is_listed] for is_listed in (True, False)]
    return " / ".join(f"{100 * share:.2f}" for share in shares)


def _ours(dataset: data.DataSet, decoder: ctc.Decoder) -> _Run:
    return lambda lists: [
        x.text for x in decoder.decode_batch(dataset.emissions, item_hotwords=lists)
    ]


def _peer(dataset: data.DataSet) -> _Run:
    labels = [" " if x == "|" else x for x in dataset.labels_with_empty_blank()]
    decoder = importlib.import_module("ctc_beam_decoder").build_ctcdecoder(labels)
    return lambda lists: [
        decoder.decode(item, hotwords=hotwords)
        for item, hotwords in zip(dataset.emissions, lists, strict=True)
    ]


def _runs(
    dataset: data.DataSet, model: ctc.LanguageModel, with_peer: bool
) -> dict[str, _Run]:
    decoder = ctc.Decoder(dataset.labels)
    plain = _ours(dataset, decoder)
    return {
        "No hotwords": lambda lists: plain([[] for _ in lists]),
        "The defaults": plain,
        "A weight of 5": _ours(dataset, decoder.with_options(hotword_weight=5)),
        **({"ctc-beam-decoder": _peer(dataset)} if with_peer else {}),
        "The defaults, with the model": _ours(dataset, decoder.with_options(lm=model)),
    }


def _rows(
    folder: pathlib.Path, dataset: data.DataSet, runs: dict[str, _Run]
) -> Iterator[list[str]]:
    for title, lists in _lists(folder, dataset).items():
        rates = (_rates(dataset.references, run(lists), lists) for run in runs.values())
        yield [f"`{dataset.name}`", title, *rates]
    names = _SHORT_NAMES.split()
    counts = (
        data.misses_and_false_alarms(
            dataset.references, run([names] * len(dataset.references)), set(names)
        )[1]
        for run in runs.values()
    )
    yield [f"`{dataset.name}`", "False ones of 30 short names", *map(str, counts)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=data.user_path)
    parser.add_argument("--no-peers", action="store_true", help="install nothing")
    args = parser.parse_args()
    if not args.no_peers:
        peer_environment.activate()
        logging.disable(logging.WARNING)
    model = ctc.LanguageModel.load(data.model_path(args.folder))
    sets = data.load_present(args.folder, _SETS)
    if not sets:
        raise SystemExit(f"{args.folder}: there is none of {', '.join(_SETS)}")
    runs = [_runs(dataset, model, not args.no_peers) for dataset in sets]
    measure.print_table(
        "Word errors, %: all / listed / the rest",
        ["Set", "Lists", *runs[0]],
        (x for pair in zip(sets, runs, strict=True) for x in _rows(args.folder, *pair)),
    )


if __name__ == "__main__":
    main()
