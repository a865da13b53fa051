"""`--model` and `--save-emissions`: recordings in the place of emissions."""

import argparse
import contextlib
import importlib.util
import os
import re
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from tensorflow_addons_like import ctc, huggingface
from tensorflow_addons_like.cli import _output, _report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("audio")
    group.add_argument(
        "--model",
        metavar="NAME",
        help="run this Hugging Face model or folder on sound or video files, or on - "
        "for standard input; it gives the labels and the frame rate too",
    )
    group.add_argument(
        "--channels",
        choices=("apart", "mix"),
        help="for channels with different voices (default: apart, but mix in align)",
    )
    group.add_argument(
        "--keep-silence",
        action="store_true",
        help="run the model on all the sound, and not only where speech is detected",
    )
    group.add_argument(
        "--save-emissions",
        metavar="PATH",
        help="keep the model's arrays, in FILE.npz or as a .npy each in FOLDER/",
    )
    parser.set_defaults(listen="speech", default_channels="apart")


def is_archive(path: str) -> bool:
    return path.lower().endswith(".npz") and not _output.is_folder(path)


def check_arguments(args: argparse.Namespace, inputs: list[str]) -> None:
    """Finds what is wrong before a model is loaded."""
    if args.keep_silence and args.model is None:
        raise ValueError("--keep-silence is for recordings; it goes with --model")
    if (path := args.save_emissions) is None:
        return
    if args.model is None:
        raise ValueError("--save-emissions keeps what --model makes; pass that too")
    if is_archive(path):
        _output.check_file(path, inputs)
    elif not _output.is_folder(path) and (os.path.splitext(path)[1] or not path):
        raise ValueError(f"--save-emissions takes FILE.npz or FOLDER/, not {path!r}")
    else:
        _output.make_folder(path)


def language(args: argparse.Namespace) -> str | None:
    """What --language names. "none" only takes a decoder's language away."""
    return None if args.language == "none" else args.language


def model(args: argparse.Namespace) -> huggingface.AcousticModel:
    """That of --model, which is loaded at the first call."""
    if "acoustic_model" not in args:
        try:
            loaded = huggingface.AcousticModel(args.model, language=language(args))
        except ImportError as error:
            raise ValueError(str(error)) from None
        args.acoustic_model = loaded
        import torch

        torch.set_num_threads(min(args.threads, torch.get_num_threads()))
    found: huggingface.AcousticModel = args.acoustic_model
    return found


def require_hub(args: argparse.Namespace) -> None:
    """Names the whole extra, where fetching the labels would name only the hub."""
    is_here = os.path.lexists(args.model)
    if not is_here and not importlib.util.find_spec("huggingface_hub"):
        model(args)  # It raises, since transformers depends on that package.


def model_option(args: argparse.Namespace, name: str) -> Any:
    """A decoder's option as the files of --model tell it, or None."""
    with contextlib.suppress(*_report.MISTAKES), _report.warnings_held():
        own = ctc.Decoder.from_pretrained(args.model, lm=None, language=language(args))
        return own.options[name]
    return None


def frame_rate(args: argparse.Namespace) -> float:
    """That of --model, which is loaded only if its files do not tell."""
    if "model_rate" not in args:
        args.model_rate = model_option(args, "frame_rate") or model(args).frame_rate
    return float(args.model_rate)


def is_mixed(args: argparse.Namespace) -> bool:
    return bool((args.channels or args.default_channels) == "mix")


def hear(
    args: argparse.Namespace, loaded: huggingface.AcousticModel, path: str
) -> tuple[Any, tuple[int, ...]]:
    """Returns a recording's emissions and channels, as an item has them."""
    listen: Any = "all" if args.keep_silence else args.listen
    try:
        if is_mixed(args):
            # Its advice is for a caller who did not mean to mix.
            warnings.filterwarnings("ignore", ".* different voices, and were mixed")
            return loaded(path, listen=listen), (0,)
        heard = loaded.channels(path, listen=listen)
    except _report.MISTAKES:
        raise
    except Exception as error:  # A network may raise anything.
        cause = str(error).strip().partition("\n")[0]
        raise ValueError(f"the model failed: {type(error).__name__}: {cause}") from None
    return list(heard) if len(heard) > 1 else heard[0], tuple(heard.numbers)


def _add(add: Callable[..., None], name: str, item: ctc.io.Item) -> None:
    add(name, item.emissions, frame_rate=item.frame_rate, channels=item.channels)


def _stem(folder: str, id: str) -> str:
    # An array's name may be any text, but must not lead out of the folder.
    name = re.sub(r"^/|(?<=\.\.)/|\0", lambda c: f"%{ord(c[0]):02X}", id)
    return os.path.join(folder, name)


def is_saved(folder: str, id: str) -> bool:
    return any(os.path.isfile(_stem(folder, id) + x) for x in (".npy", ".npz"))


def _save_in_folder(folder: str, item: ctc.io.Item) -> None:
    path = _stem(folder, item.id)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    suffix = ".npz" if isinstance(item.emissions, ctc.TopK) else ".npy"
    with ctc.io.write_emissions(path + suffix) as add:
        _add(add, "", item)


@contextlib.contextmanager
def saver(path: str | None) -> Iterator[Callable[[ctc.io.Item], None]]:
    """Gives a function that keeps an item. With no item, an old file is left alone."""
    with contextlib.ExitStack() as stack:
        archives: list[Callable[..., None]] = []

        def save(item: ctc.io.Item) -> None:
            if path is None:
                return
            if not is_archive(path):
                return _save_in_folder(path, item)
            if not archives:
                archives.append(stack.enter_context(ctc.io.write_emissions(path)))
            _add(archives[0], item.id.encode(errors="backslashreplace").decode(), item)

        yield save
