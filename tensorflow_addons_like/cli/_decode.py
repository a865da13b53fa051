"""`tfal decode`: from emissions to text, times and error rates."""

import argparse
import threading

from tensorflow_addons_like import ctc
from tensorflow_addons_like.cli import _error_rates, _flags, _pipeline, _report
from tensorflow_addons_like.cli._emissions import Item
from tensorflow_addons_like.cli._error_rates import Errors
from tensorflow_addons_like.cli._references import References


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _flags.add_input(parser)
    parser.add_argument(
        "--refs",
        metavar="FILE",
        help="an id and its true text on each line; prints the error rates",
    )
    parser.add_argument(
        "--nbest",
        type=_flags.positive_integer,
        metavar="N",
        help="give up to N texts for each item, as text or jsonl",
    )
    _flags.add_search(parser)
    _pipeline.add_arguments(parser, default_format="text")


class _Tally:
    """Adds up the errors of the decoder and of greedy decoding, from any thread."""

    def __init__(self, references: References, decoder: ctc.Decoder) -> None:
        self._references = references
        self._normalize = _error_rates.Normalizer(decoder.labels)
        self._greedy = _error_rates.Greedy(decoder)
        self._lock = threading.Lock()
        self._items = 0
        self._sums = {"greedy": Errors(), "decoder": Errors()}

    def add(self, item: Item, text: str) -> None:
        reference = self._normalize(self._references[item.id])
        errors = [
            Errors.between(reference, self._normalize(found))
            for found in (self._greedy(item.emissions), text)
        ]
        with self._lock:
            self._items += 1
            for name, more in zip(self._sums, errors, strict=True):
                self._sums[name] += more

    def report(self) -> None:
        if self._items:
            _report.say(_error_rates.table(list(self._sums.items())))


def run(args: argparse.Namespace) -> int:
    _pipeline.check_arguments(args)
    if args.nbest and args.format not in ("text", "jsonl"):
        raise ValueError(f"--nbest needs the format text or jsonl, not {args.format}")
    references = None if args.refs is None else References(args.refs)
    decoder = _flags.make_decoder(args)
    tally = references and _Tally(references, decoder)

    def decode(item: Item) -> _pipeline.Outcome:
        nbest = args.nbest and decoder.decode_nbest(item.emissions, args.nbest)
        best = nbest[0] if nbest else decoder.decode(item.emissions)
        try:
            if tally:
                tally.add(item, best.text)
        except ValueError as error:
            return _pipeline.Outcome(best, nbest, error=str(error))
        return _pipeline.Outcome(best, nbest)

    status = _pipeline.run(args, decoder, "Decoding", decode)
    if references and tally:
        if status == 0 and not args.id:
            references.warn_of_unused()
        tally.report()
    return status
