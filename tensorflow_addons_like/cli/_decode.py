"""`tfal decode`: from emissions to text, times and error rates."""

import argparse
import math
from typing import Any

from tensorflow_addons_like import ctc
from tensorflow_addons_like.cli import (
    _channels,
    _errors,
    _fields,
    _flags,
    _frames,
    _live,
    _pipeline,
    _report,
    _second_pass,
    _tally,
)
from tensorflow_addons_like.cli._items import ItemHotwords, References


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _flags.add_input(parser)
    parser.add_argument(
        "--refs",
        metavar="FILE",
        help="an id and its true text on each line; prints the error rates",
    )
    parser.add_argument(
        "--errors",
        metavar="FILE",
        help="with --refs: write the aligned texts, confusions and hotwords found",
    )
    parser.add_argument(
        "--nbest",
        type=_flags.positive_integer,
        metavar="N",
        help="give up to N texts for each item, as text or jsonl",
    )
    parser.add_argument(
        "--patterns",
        metavar="FILE",
        help="an id, or its first part, a tab and a pattern on each line",
    )
    parser.add_argument(
        "--item-hotwords",
        action="append",
        metavar="FILE",
        help="on each line an id, a tab, and a hotword for that item alone",
    )
    parser.add_argument(
        "--alternatives",
        action="store_true",
        help="give each word's rivals, in jsonl and in the plot",
    )
    _live.add_argument(parser)
    _flags.add_search(parser)
    _second_pass.add_rescore(parser, numbers=True)
    _pipeline.add_arguments(parser, default_format="text")


def run(args: argparse.Namespace) -> int:
    if args.live:
        return _live.run(args)
    if args.alternatives and args.plot is None:
        args.default_format = "jsonl"
    _pipeline.check_arguments(args)
    _second_pass.check_arguments(args)
    _errors.check_arguments(args)
    if args.nbest and args.format not in ("text", "jsonl"):
        raise ValueError(f"--nbest needs the format text or jsonl, not {args.format}")
    references = None if args.refs is None else References(args.refs)
    decoder = _flags.make_decoder(args)
    item_hotwords = ItemHotwords(args.item_hotwords or [], decoder)
    fields = None if args.patterns is None else _fields.Fields(args.patterns, decoder)
    tally = _tally.Tally(decoder, for_report=args.errors is not None)
    greedy = _tally.greedy_for(decoder) if references else None
    second_pass = _second_pass.make_search(args)

    def search(own: ctc.Decoder, emissions: Any, hotwords: Any) -> _channels.Part:
        if second_pass:
            return second_pass(
                own.lattice(emissions, hotwords), _frames.count(emissions)
            )
        nbest = args.nbest and own.decode_nbest(
            emissions, args.nbest, hotwords=hotwords
        )
        best = nbest[0] if nbest else own.decode(emissions, hotwords=hotwords)
        return _channels.Part(best, nbest)

    def decode(item: ctc.io.Item) -> _channels.Outcome:
        own = fields.decoder_for(item.id) if fields else decoder
        hotwords = item_hotwords[item.id]
        outcome = _channels.search(item, lambda x: search(own, x, hotwords))
        if any(part.best.score == -math.inf for part in outcome.parts.values()):
            _report.warn("no text that is allowed fits the frames")
        if not references:
            return outcome
        try:
            references[item.id]
        except ValueError as error:
            return outcome.failed(str(error))
        joined, text = _channels.in_turns(item, outcome, decoder)
        return outcome.with_texts(_tally.texts(greedy, joined, text))

    def note(id: str, texts: dict[str, str] | None) -> None:
        for ids in (item_hotwords, fields, references):
            if ids:
                ids.note_use(id)
        if references and texts:
            tally.add(id, references[id], texts, item_hotwords[id])

    def lines(id: str) -> object:
        pattern = fields.pattern_for(id) if fields else None
        if references:
            references[id]  # Its text changes no result, but its lack fails the item.
        return pattern, item_hotwords[id]

    status = _pipeline.run(args, decoder, "Decoding", decode, note, lines)
    saw_all = status == 0 and not args.id
    status |= item_hotwords.check_use(saw_all=saw_all)
    if fields:
        status |= fields.check_use(saw_all=saw_all)
    if references:
        if saw_all:
            references.warn_of_unused()
        if tally.rows:
            _report.say(_tally.table(tally.rows))
            if args.errors is not None:
                _errors.save(args.errors, tally.rows["decoder"])
    return status
