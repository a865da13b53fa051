"""The flags that several commands share, and the decoder that they describe."""

import argparse
import inspect
import math
import os
from collections.abc import Callable
from typing import Any

from tensorflow_addons_like import ctc
from tensorflow_addons_like.cli import _audio, _frames, _report, _threads


def _weight_or_auto(text: str) -> float | str:
    try:
        return text if text == "auto" else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{text!r} is neither a number nor auto"
        ) from None


# A decoder's options that are numbers, each with its flag's type and help.
_NUMBERS: dict[str, tuple[Callable[[str], Any], str]] = {
    "lm_weight": (float, "the model's share in the score"),
    "word_bonus": (float, "added for each of the model's units"),
    "unknown_penalty": (float, "taken off for each unit that the model lacks"),
    "hotword_weight": (_weight_or_auto, "for a hotword without a weight, or auto"),
    "beam_width": (int, "the most hypotheses kept after a frame"),
    "beam_margin": (float, "drop hypotheses this far under the best; -1 is off"),
    "label_selection_size": (int, "try this many labels a frame at most; 0 is off"),
    "label_selection_margin": (float, "try labels this near the best; -1 is off"),
}
INPUT_FILES = (
    "labels",
    "decoder",
    "lm",
    "lm_words",
    "hotwords",
    "item_hotwords",
    "vocabulary",
    "patterns",
    "lexicon",
    "phrases",
    "refs",
    "text",
)
WORDS_HELP = "the words of a scorer, or of a KenLM binary that was built without them"
MMAP_HELP = (
    "map models and .npy files, so that processes share them; they must not be "
    "overwritten meanwhile"
)
_PARAMETERS = inspect.signature(ctc.Decoder).parameters
_ABOUT_LABELS = ("add_blank", "add_space")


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


def _shares(text: str) -> list[float]:
    try:
        shares = [float(share) for share in text.split(",")]
        if all(0 <= share < math.inf for share in shares):
            return shares
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a list such as 0.7,0.3")


def add_input(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "emissions",
        nargs="+",
        metavar="EMISSIONS",
        help=".npy, .npz, .safetensors, .json, .csv or .tsv files, or folders of them; "
        "with --model, recordings",
    )
    _audio.add_arguments(parser)
    parser.set_defaults(refuse=parser.error)
    group = parser.add_argument_group("input")
    source = group.add_mutually_exclusive_group()
    source.add_argument(
        "--labels",
        metavar="FILE",
        help="a file of labels, a model's folder, or its name on the Hugging Face hub",
    )
    source.add_argument(
        "--decoder",
        metavar="FILE",
        help="a saved decoder, or a model's folder or name with its language_model/",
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
        "--add-space",
        action="store_const",
        const=True,
        help="add a space after the labels, as PaddleOCR does",
    )
    group.add_argument(
        "--language",
        metavar="NAME",
        help="such as en, or none: numbers in texts count as spoken. For MMS it "
        "picks the labels too (default: the one that the model names)",
    )
    group.add_argument(
        "--word-boundary",
        metavar="LABEL",
        help='the separator or piece marker, or "none" (default: found in the labels)',
    )
    group.add_argument(
        "--joiner", metavar="TEXT", help='written between labels, as " " for phones'
    )
    group.add_argument(
        "--direction",
        choices=("ltr", "rtl"),
        help="rtl for Arabic or Hebrew that the model reads from the left",
    )
    group.add_argument(
        "--lexicon", metavar="FILE", help="words and their phones, for a phone model"
    )
    group.add_argument(
        "--input-type",
        choices=("auto", "logits", "probabilities"),
        help="log-probabilities count as logits (default: auto)",
    )
    group.add_argument(
        "--id", action="append", help="take only this item; may be repeated"
    )
    group.add_argument("--mmap", action="store_true", help=MMAP_HELP)
    group.add_argument(
        "--threads",
        type=positive_integer,
        default=_threads.usable_cores(),
        metavar="N",
        help="(default: all cores)",
    )


def add_search(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("search")
    group.add_argument(
        "--lm",
        action="append",
        metavar="FILE",
        help="an ARPA file, KenLM binary or compiled model; several are mixed",
    )
    group.add_argument(
        "--lm-shares",
        type=_shares,
        metavar="X,Y",
        help="of the mixed models, in their order (default: equal)",
    )
    group.add_argument("--lm-words", metavar="FILE", help=WORDS_HELP)
    group.add_argument(
        "--lm-unit", choices=("word", "label"), help="the model's (default: word)"
    )
    group.add_argument(
        "--hotwords",
        action="append",
        metavar="FILE",
        help="phrases to favour, one a line; tabs part a weight and sound-alikes",
    )
    group.add_argument(
        "--vocabulary",
        action="append",
        metavar="FILE",
        help="the only words allowed, one a line",
    )
    group.add_argument(
        "--vocabulary-allows",
        action="extend",
        nargs="+",
        choices=(
            "punctuation",
            "numbers",
            "punctuation,numbers",
            "numbers,punctuation",
        ),
        metavar="KIND",
        help="let punctuation, numbers or both stand beside the vocabulary's words",
    )
    group.add_argument(
        "--pattern", metavar="REGEX", help="a regular expression for the whole text"
    )
    for name, (kind, summary) in _NUMBERS.items():
        default = _PARAMETERS[name].default
        group.add_argument(
            f"--{name.replace('_', '-')}",
            type=kind,
            metavar="N" if kind is int else "X",
            help=summary if default is None else f"{summary} (default: {default})",
        )


def _given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    return {x: value for x in names if (value := getattr(args, x, None)) is not None}


def _count_classes(args: argparse.Namespace) -> int | None:
    """Looks at the first good item, unless that would use up a pipe."""
    paths = [x for x in args.emissions if os.path.isfile(x) or os.path.isdir(x)]
    items = ctc.io.read_emissions(
        paths,
        ids=args.id,
        skip=other_files(args),
        mmap=args.mmap,
        on_error=lambda error: None,
    )
    with _report.warnings_held():  # The real reading gives them again.
        return next((_frames.class_count(item.emissions) for item in items), None)


def _in_language(saved: ctc.Decoder, args: argparse.Namespace) -> ctc.Decoder:
    if _audio.language(args) is None:
        return saved
    try:
        return saved.with_options(language=args.language)
    except ValueError:
        if args.model is None:
            raise
    # It may still name one of the model's adapters.
    _report.warn(f"there are no rules for numbers in the language {args.language!r}")
    return saved


def _open_decoder(args: argparse.Namespace) -> ctc.Decoder:
    options = _given(args, "blank", "word_boundary", "joiner", "direction")
    if options.get("word_boundary") == "none":
        options["word_boundary"] = None
    reading = _given(args, *_ABOUT_LABELS)
    sources = _given(args, "labels", "decoder", "model")
    if not sources:
        args.refuse("one of the arguments --labels --decoder --model is required")
    source = next(iter(sources.values()))
    if (
        args.decoder is not None
        and os.path.exists(source)
        and not os.path.isdir(source)
    ):
        if reading:
            flag = f"--{next(iter(reading)).replace('_', '-')}"
            raise ValueError(f"{flag} goes with --labels; a decoder has its own")
        decoder = _in_language(ctc.Decoder.load(source, mmap=args.mmap), args)
        return decoder.with_options(**options) if options else decoder
    if args.add_blank or args.add_space:
        reading["classes"] = _count_classes(args)
    # Commands that do not search have no --lm.
    searches, has_model = hasattr(args, "lm"), bool(_given(args, "lm"))
    if args.labels is not None or has_model or not searches:
        options["lm"] = None
        if searches and not has_model and os.path.isdir(f"{source}/language_model"):
            _report.warn(
                f"--labels leaves {os.path.join(source, 'language_model/')} unused; "
                f"--decoder {source} uses it"
            )
    reading["language"] = _audio.language(args)
    if source == args.model:
        _audio.require_hub(args)
    decoder = ctc.Decoder.from_pretrained(source, mmap=args.mmap, **reading, **options)
    if args.model in (None, source) or args.language or decoder.options["language"]:
        return decoder
    return decoder.with_options(language=_audio.model_option(args, "language"))


def _make_model(
    args: argparse.Namespace, saved: ctc.LanguageModel | None
) -> ctc.LanguageModel:
    if args.lm is None and (saved is None or args.lm_words is not None):
        flag = "--lm-shares" if args.lm_words is None else "--lm-words"
        raise ValueError(f"{flag} goes with --lm FILE")
    models = [
        ctc.LanguageModel.load(x, words=args.lm_words, mmap=args.mmap)
        for x in args.lm or ()
    ]
    if saved is not None and not models:
        models = [saved]
    if len(models) == 1 and args.lm_shares is not None:
        models = list(models[0].models)  # A saved mixture gets new shares.
    return ctc.LanguageModel.mix(models, args.lm_shares)


def make_decoder(args: argparse.Namespace) -> ctc.Decoder:
    """Flags replace a saved decoder's options, but hotwords add to its own."""
    _audio.check_arguments(args, input_files(args))
    decoder = _open_decoder(args)
    if args.language == "none":
        decoder = decoder.with_options(language=None)
    if numbers := _given(args, "input_type", "lm_unit", "pattern", *_NUMBERS):
        decoder = decoder.with_options(**numbers)
    # The model comes last, so that no mistake waits for it to load.
    files = _given(args, "hotwords", "vocabulary", "lexicon")
    if "hotwords" in files:
        files["hotwords"] = decoder.options["hotwords"]
        for path in args.hotwords:
            files["hotwords"] |= ctc.io.read_hotwords(path, labels=decoder.labels)
    if "vocabulary" in files:
        lists = map(ctc.io.read_vocabulary, args.vocabulary)
        files["vocabulary"] = [word for words in lists for word in words]
    if kinds := getattr(args, "vocabulary_allows", None):
        files["vocabulary_allows"] = ",".join(kinds).split(",")
    if _given(args, "lm", "lm_shares", "lm_words"):
        files["lm"] = _make_model(args, decoder.options["lm"])
    return decoder.with_options(**files) if files else decoder


def _paths(args: argparse.Namespace, *names: str) -> list[str]:
    values = _given(args, *names).values()
    return [path for x in values for path in (x if isinstance(x, list) else [x])]


def input_files(args: argparse.Namespace) -> list[str]:
    return _paths(args, "emissions", *INPUT_FILES)


def other_files(args: argparse.Namespace) -> list[str]:
    """Those that are no emissions, even in a folder of them."""
    return _paths(args, *INPUT_FILES, "output", "save_emissions", "errors")
