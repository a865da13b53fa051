"""The flags that several commands share, and the decoder that they describe."""

import argparse
import inspect
import math
import os
from typing import Any

from tensorflow_addons_like import ctc
from tensorflow_addons_like.cli import _emissions, _labels, _phrases

# A decoder's options that are numbers, each with its flag's type and help.
_NUMBERS = {
    "lm_weight": (float, "the model's share in the score"),
    "word_bonus": (float, "added for each of the model's units"),
    "unknown_penalty": (float, "taken off for each unit that the model lacks"),
    "hotword_weight": (float, "the weight of a hotword that has none of its own"),
    "beam_width": (int, "the most hypotheses kept after a frame"),
    "beam_margin": (float, "drop hypotheses this far under the best; -1 is off"),
    "label_selection_size": (int, "try this many labels a frame at most; 0 is off"),
    "label_selection_margin": (float, "try labels this near the best; -1 is off"),
}
_INPUT_FILES = ("labels", "decoder", "lm", "hotwords", "vocabulary", "refs", "text")


def positive_integer(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def positive_number(text: str) -> float:
    try:
        if 1e-6 <= float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0, such as 12.5")


def add_input(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "emissions",
        nargs="+",
        metavar="EMISSIONS",
        help=".npy, .npz, .safetensors, .csv or .tsv files, or folders of them",
    )
    group = parser.add_argument_group("input")
    source = group.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "--labels",
        metavar="FILE",
        help="a JSON list, a vocab.json, a model's folder, or a label a line",
    )
    source.add_argument(
        "--decoder",
        metavar="FILE",
        help="a saved decoder, in place of labels, model and options",
    )
    blank = group.add_mutually_exclusive_group()
    blank.add_argument(
        "--blank", type=int, metavar="INDEX", help="the blank's class; -1 is the last"
    )
    blank.add_argument(
        "--add-blank",
        choices=("first", "last"),
        help="add the blank to labels that leave it out",
    )
    group.add_argument(
        "--word-boundary",
        metavar="LABEL",
        help='the separator or piece marker, or "none" (default: found in the labels)',
    )
    group.add_argument(
        "--input-type",
        choices=("auto", "logits", "probabilities"),
        help="log-probabilities count as logits (default: auto)",
    )
    group.add_argument(
        "--id", action="append", help="take only this item; may be repeated"
    )
    group.add_argument(
        "--threads",
        type=positive_integer,
        default=len(os.sched_getaffinity(0)),
        metavar="N",
        help="(default: all cores)",
    )


def add_search(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("search")
    group.add_argument("--lm", metavar="FILE", help="an ARPA file or a compiled model")
    group.add_argument(
        "--lm-unit", choices=("word", "label"), help="the model's (default: word)"
    )
    group.add_argument(
        "--hotwords",
        metavar="FILE",
        help="phrases to favour, one a line, each with an optional tab and weight",
    )
    group.add_argument(
        "--vocabulary", metavar="FILE", help="the only words allowed, one a line"
    )
    parameters = inspect.signature(ctc.Decoder).parameters
    for name, (kind, summary) in _NUMBERS.items():
        default = parameters[name].default
        group.add_argument(
            f"--{name.replace('_', '-')}",
            type=kind,
            metavar="N" if kind is int else "X",
            help=summary if default is None else f"{summary} (default: {default:g})",
        )


def _given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    return {x: value for x in names if (value := getattr(args, x, None)) is not None}


def _plain_decoder(args: argparse.Namespace) -> ctc.Decoder:
    options = _given(args, "blank", "word_boundary")
    if options.get("word_boundary") == "none":
        options["word_boundary"] = None
    if args.decoder is not None:
        if args.add_blank:
            raise ValueError("--add-blank goes with --labels; a decoder has its blank")
        decoder = ctc.Decoder.load(args.decoder)
        return decoder.with_options(**options) if options else decoder
    options = _labels.read(args.labels, args.add_blank, args.blank) | options
    if "blank" not in options and not _labels.names_a_blank(options["labels"]):
        raise ValueError(
            f"{args.labels}: no label is named as the blank. Pass --blank INDEX or, if "
            "the file leaves the blank out, --add-blank first or --add-blank last"
        )
    try:
        return ctc.Decoder(**options)
    except ValueError as error:
        raise ValueError(f"{args.labels}: {error}") from None


def make_decoder(args: argparse.Namespace) -> ctc.Decoder:
    """Flags replace a saved decoder's options, but hotwords add to its own."""
    decoder = _plain_decoder(args)
    if numbers := _given(args, "input_type", "lm_unit", *_NUMBERS):
        decoder = decoder.with_options(**numbers)
    # The model comes last, so that no mistake waits for it to load.
    files = _given(args, "hotwords", "vocabulary", "lm")
    if "hotwords" in files:
        hotwords = _phrases.read_hotwords(args.hotwords, decoder.labels)
        files["hotwords"] = decoder.options["hotwords"] | hotwords
    if "vocabulary" in files:
        files["vocabulary"] = _phrases.read_words(args.vocabulary)
    if "lm" in files:
        files["lm"] = ctc.LanguageModel.load(args.lm)
    return decoder.with_options(**files) if files else decoder


def input_files(args: argparse.Namespace) -> list[str]:
    return [*args.emissions, *_given(args, *_INPUT_FILES).values()]


def make_source(args: argparse.Namespace, decoder: ctc.Decoder) -> _emissions.Source:
    others = list(_given(args, *_INPUT_FILES, "output").values())
    return _emissions.Source(
        args.emissions, decoder.labels, only=args.id or (), other_files=others
    )
