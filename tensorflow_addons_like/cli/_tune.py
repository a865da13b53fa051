"""`tfal tune`: finds the weights with the fewest errors, and saves the decoder."""

import argparse
import hashlib
from collections.abc import Iterable
from typing import Any, NamedTuple

from numpy.typing import NDArray

from tensorflow_addons_like import ctc
from tensorflow_addons_like.cli import (
    _emissions,
    _error_rates,
    _flags,
    _output,
    _plots,
    _report,
    _weight_search,
)
from tensorflow_addons_like.cli._error_rates import Errors
from tensorflow_addons_like.cli._references import References
from tensorflow_addons_like.cli._weight_search import Cost, Weights
from tensorflow_addons_like.ctc import _native

_ENOUGH_WORDS = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _flags.add_input(parser)
    parser.add_argument(
        "--refs",
        metavar="FILE",
        required=True,
        help="an id and its true text on each line",
    )
    parser.add_argument(
        "--output", metavar="FILE", required=True, help="the decoder to write"
    )
    parser.add_argument(
        "--metric",
        choices=("word", "character"),
        help="the errors to lower (default: word, unless the script has no spaces)",
    )
    parser.add_argument(
        "--plot", metavar="FILE", help="draw the error surface, as .png, .svg or .pdf"
    )
    _flags.add_search(parser)


class _Example(NamedTuple):
    id: str
    emissions: NDArray[Any]
    reference: str
    greedy: Errors


class _Judge:
    """Counts a decoder's errors on some examples."""

    def __init__(
        self, examples: list[_Example], normalize: _error_rates.Normalizer, threads: int
    ) -> None:
        self._examples = examples
        self._normalize = normalize
        self._threads = threads
        # Most texts stay the same from one trial to the next.
        self._known: dict[tuple[str, str], Errors] = {}
        self.greedy = sum((example.greedy for example in examples), Errors())

    def __call__(self, decoder: ctc.Decoder) -> Errors:
        batch = [example.emissions for example in self._examples]
        results = decoder.decode_batch(batch, num_threads=self._threads)
        total = Errors()
        for example, result in zip(self._examples, results, strict=True):
            key = example.id, result.text
            if key not in self._known:
                text = self._normalize(result.text)
                self._known[key] = Errors.between(example.reference, text)
            total += self._known[key]
        return total


def _read_examples(
    source: _emissions.Source,
    references: References,
    decoder: ctc.Decoder,
    normalize: _error_rates.Normalizer,
) -> tuple[list[_Example], int]:
    """Returns the good items, and the number of bad ones."""
    greedy = _error_rates.Greedy(decoder)
    examples, failed = [], 0
    with _report.progress("Reading") as show_progress:
        for item in source:
            if isinstance(item, _emissions.Item):
                show_progress(item.progress)
                try:
                    reference = normalize(references[item.id])
                    decoder.decode(item.emissions)  # One bad item would fail a batch.
                    errors = Errors.between(
                        reference, normalize(greedy(item.emissions))
                    )
                    examples.append(
                        _Example(item.id, item.emissions, reference, errors)
                    )
                    continue
                except _report.MISTAKES as error:
                    item = _emissions.failure(item.origin, error)
            failed += 1
            _report.error(item.message)
    return examples, failed


def _split(examples: list[_Example]) -> tuple[list[_Example], list[_Example]]:
    """Holds a third out, the same on every run and in any order of the files."""
    if len(examples) < 2:
        raise ValueError("tuning needs two good items at least: one is held out")
    shuffled = sorted(
        examples, key=lambda x: hashlib.sha256(ascii(x.id).encode()).digest()
    )
    held_out = max(len(examples) // 3, 1)
    return shuffled[held_out:], shuffled[:held_out]


def _has_words(decoder: ctc.Decoder, references: Iterable[str]) -> bool:
    text = "".join(references)
    unspaced = sum(_native.is_unspaced(ord(character)) for character in text)
    return decoder.options["word_boundary"] is not None and 2 * unspaced <= len(text)


def _show(weights: Weights) -> str:
    return " ".join(f"--{k.replace('_', '-')} {x:g}" for k, x in weights.items())


def run(args: argparse.Namespace) -> int:
    inputs = [path for path in _flags.input_files(args) if path != args.decoder]
    _output.check_file(args.output, inputs)
    if args.plot is not None:
        _plots.check(args.plot, inputs)
    references = References(args.refs)
    decoder = _flags.make_decoder(args)
    options = decoder.options
    if options["lm"] is None:
        raise ValueError("tuning needs a language model: pass --lm FILE")
    normalize = _error_rates.Normalizer(decoder.labels)
    source = _flags.make_source(args, decoder)
    examples, failed = _read_examples(source, references, decoder, normalize)
    parts = _split(examples)
    tuning, held_out = (_Judge(part, normalize, args.threads) for part in parts)
    if not tuning.greedy.words:
        raise ValueError(f"{args.refs}: the texts to tune on are empty")
    has_words = _has_words(decoder, (example.reference for example in examples))
    metric = args.metric or ("word" if has_words else "character")
    size = tuning.greedy.words if metric == "word" else tuning.greedy.characters
    if size < _ENOUGH_WORDS:
        _report.warn(
            f"weights tuned on {_report.count(size, metric)} may not carry over"
        )

    def cost_of(errors: Errors) -> Cost:
        edits = errors.word_edits, errors.character_edits
        return edits if metric == "word" else (edits[1], edits[0])

    names = ["lm_weight", "word_bonus", "unknown_penalty"]
    names += ["hotword_weight"] * (None in options["hotwords"].values())
    start = {name: options[name] for name in names}
    search = _weight_search.WeightSearch(
        start, lambda weights: cost_of(tuning(decoder.with_options(**weights)))
    )
    with _report.progress("Tuning") as show_progress:
        best = search.run(show_progress)
    tuned = decoder.with_options(**best)
    tuned.save(args.output)

    before, after = held_out(decoder), held_out(tuned)
    rows = [("greedy", held_out.greedy), ("before", before), ("after", after)]
    _output.print_text(
        f"before: {_show(start)}\nafter:  {_show(best)}\n\n"
        f"Tuned on {_report.count(len(parts[0]), 'item')}. On the other "
        f"{len(parts[1]):,}:\n{_error_rates.table(rows)}\n"
    )
    if cost_of(after)[0] > cost_of(before)[0]:
        _report.warn(
            "the new weights do worse on the held-out items; more data may help"
        )
    if args.plot is not None:
        _plots.save_surface(
            args.plot,
            lambda weights: 100 * search.cost(weights)[0] / size,
            metric,
            start,
            best,
        )
    return int(failed > 0)
