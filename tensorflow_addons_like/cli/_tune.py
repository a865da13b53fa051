"""`tfal tune`: finds the weights with the fewest errors, and saves the decoder."""

import argparse
from collections.abc import Mapping
from typing import Any

from tensorflow_addons_like import ctc
from tensorflow_addons_like.cli import (
    _channels,
    _flags,
    _items,
    _output,
    _plots,
    _report,
    _second_pass,
    _tally,
)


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
    _second_pass.add_rescore(parser, numbers=False)


def _read_good_items(
    args: argparse.Namespace, references: _items.References, decoder: ctc.Decoder
) -> tuple[dict[str, ctc.io.Item], int]:
    """Returns the items by id, and the number of bad items."""
    good, failed = {}, 0
    with _report.progress("Reading") as show_progress:
        for item in _items.read(args, decoder):
            if isinstance(item, ctc.io.Item):
                show_progress(item.progress)
                try:
                    references[item.id]
                    # One bad item would stop the tuning.
                    outcome = _channels.search(
                        item, lambda x: _channels.Part(decoder.decode(x))
                    )
                    joined, _ = _channels.in_turns(item, outcome, decoder)
                    good[item.id] = joined
                    continue
                except _report.MISTAKES as error:
                    item = _items.failure(item, error, decoder)
            failed += 1
            _report.error(item.message)
    return good, failed


def _show(weights: Mapping[str, Any]) -> str:
    return " ".join(
        f"--lm-shares {','.join(f'{share:g}' for share in x.shares)}"
        if name == "lm"
        else f"--{name.replace('_', '-')} {x if x == 'auto' else format(x, 'g')}"
        for name, x in weights.items()
    )


def run(args: argparse.Namespace) -> int:
    inputs = [path for path in _flags.input_files(args) if path != args.decoder]
    _output.check_file(args.output, inputs)
    if args.plot is not None:
        _plots.check(args.plot, inputs)
    references = _items.References(args.refs)
    decoder = _flags.make_decoder(args)
    options = decoder.options
    if options["lm"] is None and (args.rescore is None or args.plot is not None):
        raise ValueError("tuning needs a language model: pass --lm FILE")
    scorer = None if args.rescore is None else _second_pass.load_scorer(args.rescore)
    items, failed = _read_good_items(args, references, decoder)
    emissions = {id: item.emissions for id, item in items.items()}
    # The model or saved emissions may know the rate, where the labels do not.
    rates = {item.frame_rate for item in items.values()} - {None, decoder.frame_rate}
    if len(rates) == 1:
        decoder = decoder.with_options(frame_rate=rates.pop())
    truths = {id: references[id] for id in emissions}
    tuning = ctc.tune(
        decoder,
        emissions,
        truths,
        scorer=scorer,
        metric=args.metric,
        num_threads=args.threads,
    )
    tuning.decoder.save(args.output)

    rows = {"before": tuning.before, "after": tuning.after}
    if greedy := _tally.greedy_for(decoder):
        texts = {id: greedy(emissions[id]) for id in tuning.held_out}
        rows = {"greedy": ctc.error_rates(truths, texts, fold_to=decoder), **rows}
    held_out = len(tuning.held_out)
    start = {name: options[name] for name in tuning.weights}
    found = f"before: {_show(start)}\nafter:  {_show(tuning.weights)}\n" * bool(start)
    if tuning.rescoring and tuning.rescored:
        rows["rescored"] = tuning.rescored
        flags = _show({f"rescore_{k}": x for k, x in tuning.rescoring.items()})
        found += f"decode with: --rescore {args.rescore} {flags}\n"
    _output.print_text(
        f"{found}\n"
        f"Tuned on {_report.count(len(emissions) - held_out, 'item')}. On the other "
        f"{held_out:,}:\n{_tally.table(rows)}\n"
    )
    if args.plot is not None:
        _plots.save_surface(args.plot, tuning, start)
    return int(failed > 0)
