"""The flags that work on a lattice: --alternatives and --rescore."""

import argparse
import inspect
import os
from collections.abc import Callable
from typing import Any

from tensorflow_addons_like import ctc
from tensorflow_addons_like.cli import _report
from tensorflow_addons_like.cli._channels import Part

Scorer = Callable[[str, list[str]], list[float]]

# The arguments of Lattice.rescore, each with its flag's type and help.
_NUMBERS = {
    "weight": (float, "its share in the score"),
    "lm_weight": (float, "the share that is left to --lm"),
    "candidates": (int, "the most texts that it scores for up to 20 words"),
}
# An item of more frames gets a bar of its own.
_LONG_ITEM = 3000


def add_rescore(parser: argparse.ArgumentParser, numbers: bool) -> None:
    group = parser.add_argument_group("rescoring")
    group.add_argument(
        "--rescore",
        metavar="NAME",
        help="a causal language model, such as openai-community/gpt2, or its folder",
    )
    parameters = inspect.signature(ctc.Lattice.rescore).parameters
    for name, (kind, summary) in _NUMBERS.items() if numbers else ():
        group.add_argument(
            f"--rescore-{name.replace('_', '-')}",
            type=kind,
            metavar="N" if kind is int else "X",
            help=f"{summary} (default: {parameters[name].default:g})",
        )


def _numbers(args: argparse.Namespace) -> dict[str, Any]:
    values = {name: getattr(args, f"rescore_{name}") for name in _NUMBERS}
    return {name: value for name, value in values.items() if value is not None}


def check_arguments(args: argparse.Namespace) -> None:
    if args.alternatives and args.format != "jsonl" and args.plot is None:
        raise ValueError("--alternatives needs the format jsonl, or --plot")
    if args.rescore is not None and args.nbest:
        raise ValueError("--rescore gives one text, so it cannot go with --nbest")
    for name, value in _numbers(args).items():
        flag = f"--rescore-{name.replace('_', '-')}"
        if args.rescore is None:
            raise ValueError(f"{flag} goes with --rescore")
        least = int(name == "candidates")
        if not least <= value < float("inf"):
            raise ValueError(f"{flag} is {value}, but must be at least {least}")


def load_scorer(name: str) -> Scorer:
    from tensorflow_addons_like import huggingface

    try:
        model = huggingface.CausalLM(name)
    except ImportError as error:
        raise ValueError(str(error)) from None

    def score(context: str, texts: list[str]) -> list[float]:
        try:
            return model(context, texts)
        except (RuntimeError, IndexError) as error:  # PyTorch's.
            raise ValueError(f"{name} failed: {_report.describe(error)}") from None

    return score


class _RemoteScorer:
    """Turns into the model when a worker of a cluster unpickles it."""

    def __init__(self, name: str) -> None:
        self._name = os.path.abspath(name) if os.path.exists(name) else name

    def __reduce__(self) -> tuple[Any, ...]:
        return load_scorer, (self._name,)


def make_search(
    args: argparse.Namespace,
) -> Callable[[ctc.Lattice, int], Part] | None:
    """Gives what takes an item's lattice and frames, if the flags ask for one."""
    if args.rescore is None and not args.alternatives:
        return None
    load: Any = load_scorer if args.scheduler is None else _RemoteScorer
    scorer = None if args.rescore is None else load(args.rescore)

    def search(lattice: ctc.Lattice, frames: int) -> Part:
        nbest = lattice.nbest(args.nbest) if args.nbest else None
        best = nbest[0] if nbest else lattice.best
        if scorer:
            is_long = frames > _LONG_ITEM
            best = lattice.rescore(scorer, progress=is_long, **_numbers(args))
        places = lattice.alternatives(best) if args.alternatives else None
        return Part(best, nbest, alternatives=places)

    return search
