"""`tfal lm`: builds, compiles, scores with and describes n-gram models."""

import argparse
import functools
import itertools
import math
import os
import re
import sys
from collections.abc import Iterator, Mapping

from tensorflow_addons_like import ctc
from tensorflow_addons_like.cli import _audio, _flags, _output, _report

_ARPA_NAME = re.compile(r"\.arpa(\.(gz|bz2|xz))?$", re.I)
_DIGIT = re.compile(r"\d")
_COUNTS = re.compile(r"-?\d+([ ,]+-?\d+)*,?")
# `score` then reads standard input. `build` wants to be told so.
_NO_TEXTS = ["-"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    parsers = {}
    for name, action, summary in (
        ("build", _build, "estimate a model from text"),
        (
            "compile",
            _compile,
            "convert an ARPA file or KenLM binary to our own format, or to ARPA",
        ),
        ("score", _score, "print each sentence's natural log probability"),
        ("info", _info, "describe a model or a saved decoder"),
    ):
        parsers[name] = actions.add_parser(
            name, help=summary, description=summary, allow_abbrev=False
        )
        parsers[name].set_defaults(action=action)
    for name in ("compile", "score", "info"):
        parsers[name].add_argument(
            "model",
            metavar="MODEL",
            help="an ARPA file, KenLM binary, compiled model or decoder",
        )
        parsers[name].add_argument("--words", metavar="FILE", help=_flags.WORDS_HELP)
        parsers[name].add_argument("--mmap", action="store_true", help=_flags.MMAP_HELP)
    for name in ("build", "score"):
        parsers[name].add_argument(
            "texts",
            nargs="*",
            default=_NO_TEXTS,
            metavar="TEXT",
            help="files with a sentence on each line; - is standard input",
        )
        parsers[name].add_argument(
            "--unit",
            choices=("word", "label"),
            default="word",
            help="split the text into words (the default) or characters",
        )
        parsers[name].add_argument(
            "--labels",
            metavar="FILE",
            help="first drop the capitals and punctuation that these labels lack",
        )
        parsers[name].add_argument(
            "--language",
            metavar="NAME",
            help="such as en: write numbers as words, if the labels lack digits; "
            '"none" keeps them (default: the one that the model names)',
        )
    for name in ("build", "compile"):
        parsers[name].add_argument(
            "--output",
            metavar="FILE",
            required=True,
            help="ARPA text if the name ends in .arpa or .arpa.gz, or else compiled",
        )
    parsers["build"].add_argument(
        "--order",
        type=_flags.positive_integer,
        default=3,
        metavar="N",
        help="the length of the longest n-grams (default: 3)",
    )
    parsers["build"].add_argument(
        "--prune",
        nargs="+",
        default=[],
        metavar="COUNT",
        help="for each length from 1, drop the n-grams that occur no more often; "
        "the last count also holds for longer ones, as in 0 1 1",
    )
    parsers["build"].add_argument(
        "--max-words",
        type=_flags.positive_integer,
        metavar="N",
        help="keep only the N most frequent words",
    )
    parsers["build"].add_argument(
        "--memory",
        metavar="SIZE",
        help="such as 4G; what does not fit goes to the temporary folder, TMPDIR "
        "(default: half of what is free)",
    )


def _speller(args: argparse.Namespace) -> ctc.Decoder | None:
    """A decoder of the labels, wherever their blank may be."""
    if args.labels is None:
        if args.language is not None:
            raise ValueError("--language goes with --labels FILE")
        return None
    language = _audio.language(args)
    read = functools.partial(ctc.Decoder.from_pretrained, language=language, lm=None)
    try:
        decoder = read(args.labels)
    except ValueError:
        decoder = read(args.labels, add_blank="first")
    return decoder.with_options(language=None) if args.language == "none" else decoder


def _checked_for_digits(
    sentences: Iterator[str], own: set[str], args: argparse.Namespace
) -> Iterator[str]:
    """Stops at a number that has digits other than the labels' `own`.

    Transcripts that spell their numbers out still have names such as "q4". Those only
    get a warning.
    """
    can_ask = args.language is None
    advice = "pass --language NAME, such as en, to write them as words"
    count, first = 0, ""
    for sentence in sentences:
        for word in sentence.split() if _DIGIT.search(sentence) else ():
            if own.issuperset(_DIGIT.findall(word)):
                continue
            if can_ask and not any(map(str.isalpha, word)):
                raise ValueError(
                    f'the labels cannot write numbers such as "{word[:40]}"; {advice}, '
                    "or --language none to keep them"
                )
            count, first = count + 1, first or word[:40]
        yield sentence
    if count:
        _report.warn(
            f"the labels cannot write the digits in {_report.count(count, 'word')}, "
            f'such as "{first}"; '
            + (advice if can_ask else "the language has no rules for numbers")
        )


def _sentences(args: argparse.Namespace) -> Iterator[str]:
    decoder = _speller(args)
    builds = args.action is _build
    sentences = (
        sentence
        for path in args.texts
        for sentence in ctc.io.read_sentences(
            path, fold_to=decoder, unit=args.unit, progress=builds
        )
    )
    if not (builds and decoder) or args.language == "none":
        return sentences
    own = {*_DIGIT.findall("".join(decoder.labels))}
    if decoder.options["language"] or len(own) >= 10:
        return sentences
    return _checked_for_digits(sentences, own, args)


def _load(args: argparse.Namespace) -> ctc.LanguageModel:
    return ctc.LanguageModel.load(args.model, words=args.words, mmap=args.mmap)


def _save(model: ctc.LanguageModel, path: str) -> None:
    (model.save_arpa if _ARPA_NAME.search(path) else model.save)(path)
    n_grams = _report.count(sum(model.counts), "n-gram")
    _report.say(f"Wrote {path}: order {model.order}, {n_grams}.")


def _build(args: argparse.Namespace) -> None:
    # argparse gives --prune the names of the texts that follow it, too.
    prune = list(itertools.takewhile(_COUNTS.fullmatch, args.prune))
    if args.prune and not prune:
        raise ValueError(f'--prune takes counts, as in 0 1 1, not "{args.prune[0]}"')
    named = [] if args.texts is _NO_TEXTS else args.texts
    args.texts = [*named, *args.prune[len(prune) :]]
    if not args.texts:
        raise ValueError("name a TEXT to build from, or - for standard input")
    for path in args.texts:
        if path != "-":
            os.stat(path)  # The texts before a missing one may take hours.
    _output.check_file(args.output, args.texts)
    model = ctc.LanguageModel.build(
        _sentences(args),
        args.order,
        unit=args.unit,
        prune=map(int, re.findall(r"-?\d+", " ".join(prune))),
        max_words=args.max_words,
        memory=args.memory,
    )
    _save(model, args.output)


def _compile(args: argparse.Namespace) -> None:
    _output.check_file(args.output, [x for x in (args.model, args.words) if x])
    model = _load(args)
    # A mixture's refusal to be ARPA need not wait for its conversion.
    is_refused = len(model.models) > 1 and _ARPA_NAME.search(args.output)
    _save(model if is_refused else model.compile(), args.output)


def _score(args: argparse.Namespace) -> None:
    model = _load(args)
    total = 0.0
    sentences = tokens = unknown = 0
    for sentence in _sentences(args):
        units = sentence.split() if args.unit == "word" else list(sentence)
        score = model.score(units)
        _output.print_text(f"{score:.4f}\t{sentence}\n")
        total += score
        sentences += 1
        tokens += len(units)
        unknown += sum(unit not in model for unit in units)
    if not sentences:
        raise ValueError("there are no sentences to score")
    sys.stdout.flush()
    # Each sentence's end is predicted too.
    perplexity = math.exp(min(-total / (tokens + sentences), 700))
    _report.say(
        f"Perplexity {perplexity:.6g} over {_report.count(sentences, 'sentence')}; the "
        f"model lacks {unknown:,} of {_report.count(tokens, args.unit)}."
    )


def _info(args: argparse.Namespace) -> None:
    facts: dict[str, object] = {}
    try:
        is_file = os.path.isfile(args.model)
        decoder = ctc.Decoder.load(args.model, mmap=args.mmap) if is_file else None
    except ctc.FormatError:
        decoder = None
    if decoder is None:
        model = _load(args)
    else:
        facts = {"labels": len(decoder.labels), **decoder.options}
        model = decoder.options["lm"]
        del facts["lm"]
    if model is not None:
        counts = {f"{n}-grams": count for n, count in enumerate(model.counts, 1)}
        if len(model.models) > 1:
            facts = {"shares": ",".join(f"{x:g}" for x in model.shares), **facts}
        facts = {"order": model.order, **counts, **facts}
    for name, value in facts.items():
        shown = len(value) if isinstance(value, list | Mapping) else value
        _output.print_text(f"{name}\t{'none' if shown is None else shown}\n")


def run(args: argparse.Namespace) -> int:
    args.action(args)
    return 0
