"""Measures how well written numbers are read aloud, and what a model gains by it."""

import argparse
import pathlib
import re
import tempfile
from collections.abc import Iterator

from benchmarks import data, measure
from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc.spoken._forms import SpokenForms

_LONGEST_NUMBER = 8  # In words.


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _is_a_reading(written: str, spoken: str, forms: SpokenForms) -> bool:
    words, said, ends = written.split(), _words(spoken), {0}
    for word, entry in zip(words, forms.of_words(words), strict=True):
        for slot in entry or [(word,)]:
            ends = {
                at + len(part)
                for part in map(_words, slot)
                for at in ends
                if said[at : at + len(part)] == part
            }
    return len(said) in ends


def _coverage_rows(path: pathlib.Path) -> Iterator[list[str]]:
    lines = [line.split("\t")[1:] for line in path.read_text("utf-8").splitlines()]
    forms = SpokenForms("en")
    for name, half in (("Odd", lines[::2]), ("Even", lines[1::2])):
        found = sum(_is_a_reading(written, spoken, forms) for written, spoken in half)
        yield [name, f"{found} of {len(half)}", f"{found / len(half):.1%}"]


def _written_forms() -> dict[str, str]:
    """Figures by the words that say them, to turn a transcript into written text."""
    forms, figures = SpokenForms("en"), {}
    for number in range(9999, -1, -1):
        for figure in (f"{number}", f"{number}%", f"${number}"):
            first, *unit = forms.of_words([figure])[0] or ()
            for said in first:
                figures[" ".join([said, *(slot[0] for slot in unit)])] = figure
    del figures["oh"], figures["one"]  # Mostly no numbers.
    return figures


def _with_figures(line: str, figures: dict[str, str]) -> str:
    words, written = line.split(), []
    while words:
        starts = (" ".join(words[:n]) for n in range(_LONGEST_NUMBER, 0, -1))
        said = next(filter(figures.__contains__, starts), words[0])
        written.append(figures.get(said, said))
        del words[: len(said.split())]
    return " ".join(written)


def _model_row(
    dataset: data.DataSet, lines: list[str], test: slice, figures: dict[str, str]
) -> list[str]:
    decoder = ctc.Decoder(dataset.labels)
    written = [_with_figures(line, figures) for line in lines]
    row = [dataset.name]
    for corpus, language in ((written, None), (written, "en"), (lines, None)):
        with tempfile.TemporaryDirectory() as folder:
            path = pathlib.Path(folder, "corpus.txt")
            path.write_text("\n".join(corpus), "utf-8")
            speller = decoder.with_options(language=language)
            sentences = ctc.io.read_sentences(path, fold_to=speller, unit="word")
            model = ctc.LanguageModel.build(sentences)
        results = decoder.with_options(lm=model).decode_batch(dataset.emissions[test])
        errors = ctc.error_rates(dataset.references[test], results).words
        row.append(f"{errors.rate:.1%}")
    return row


def _model_rows(folder: pathlib.Path) -> Iterator[list[str]]:
    figures = _written_forms()
    earnings = (folder / "text/earnings.txt").read_text("utf-8").splitlines()
    for dataset in data.load_present(folder, ("speech-earnings", "parakeet-earnings")):
        yield _model_row(dataset, earnings, slice(None), figures)
    names = ("speech-calls", "parakeet-calls", "speech-spelled")
    for dataset in data.load_present(folder, names):
        yield _model_row(dataset, dataset.references[::2], slice(1, None, 2), figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=data.user_path)
    folder = parser.parse_args().folder
    measure.print_table(
        "The spoken line is among the written one's readings",
        ["Lines", "Found", "Share"],
        _coverage_rows(folder / "text/written.tsv"),
    )
    measure.print_table(
        "Word errors with a model of text that has figures",
        ["Set", "No language", "`en`", "The transcripts themselves"],
        _model_rows(folder),
    )


if __name__ == "__main__":
    main()
