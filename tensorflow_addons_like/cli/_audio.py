"""`--model` and `--save-emissions`: recordings in the place of emissions."""

import argparse
import contextlib
import os
import re
import types
from collections.abc import Callable, Iterator

import numpy as np

from tensorflow_addons_like import ctc, huggingface
from tensorflow_addons_like.cli import _output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("audio")
    group.add_argument(
        "--model",
        metavar="NAME",
        help="run this Hugging Face model or folder on WAV, FLAC, MP3 and Ogg files; "
        "it gives the labels and the frame rate too",
    )
    group.add_argument(
        "--save-emissions",
        metavar="PATH",
        help="keep the model's arrays, in FILE.npz or as a .npy each in FOLDER/",
    )


def _is_archive(path: str) -> bool:
    return path.lower().endswith(".npz") and not _output.is_folder(path)


def check_arguments(args: argparse.Namespace, inputs: list[str]) -> None:
    """Finds what is wrong before a model is loaded."""
    if (path := args.save_emissions) is None:
        return
    if args.model is None:
        raise ValueError("--save-emissions keeps what --model makes; pass that too")
    if _is_archive(path):
        _output.check_file(path, inputs)
    elif not _output.is_folder(path) and (os.path.splitext(path)[1] or not path):
        raise ValueError(f"--save-emissions takes FILE.npz or FOLDER/, not {path!r}")
    else:
        os.makedirs(path, exist_ok=True)


def model(args: argparse.Namespace) -> huggingface.AcousticModel | None:
    """That of --model, which is loaded once."""
    if args.model is not None and "acoustic_model" not in args:
        try:
            loaded = huggingface.AcousticModel(args.model, language=args.language)
        except ImportError as error:
            raise ValueError(str(error)) from None
        args.acoustic_model = loaded
        import torch

        torch.set_num_threads(min(args.threads, torch.get_num_threads()))
    return getattr(args, "acoustic_model", None)


def _save_in_folder(folder: str, item: ctc.io.Item) -> None:
    # An array's name may be any text, but must not lead out of the folder.
    name = re.sub(r"^/|(?<=\.\.)/|\0", lambda c: f"%{ord(c[0]):02X}", item.id)
    path = os.path.join(folder, name)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    if isinstance(item.emissions, ctc.TopK):
        with ctc.io.write_emissions(f"{path}.npz") as add:
            return add("", item.emissions)
    with ctc.io.write_atomically(f"{path}.npy") as write:
        np.lib.format.write_array(types.SimpleNamespace(write=write), item.emissions)


@contextlib.contextmanager
def saver(path: str | None) -> Iterator[Callable[[ctc.io.Item], None]]:
    """Gives a function that keeps an item. With no item, an old file is left alone."""
    with contextlib.ExitStack() as stack:
        archives: list[Callable[[str, object], None]] = []

        def save(item: ctc.io.Item) -> None:
            if path is None:
                return
            if not _is_archive(path):
                return _save_in_folder(path, item)
            if not archives:
                archives.append(stack.enter_context(ctc.io.write_emissions(path)))
            name = item.id.encode(errors="backslashreplace").decode()
            archives[0](name, item.emissions)

        yield save
