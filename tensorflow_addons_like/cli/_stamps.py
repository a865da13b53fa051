"""Checksums of a run's settings and of an item's input, to tell if they changed."""

import argparse
import glob
import os
import pickle
import zlib

import numpy as np

from tensorflow_addons_like.cli import _flags
from tensorflow_addons_like.cli._items import Recording
from tensorflow_addons_like.ctc.io import Item

# These choose the items, or where and how fast they are done, but change no result.
_NO_SETTINGS = {
    *("emissions", "id", "mmap", "threads", "scheduler", "resume"),
    *("acoustic_model", "model_rate"),
    *("output", "plot", "errors", "save_emissions", "default_format", "formats"),
}
# Their lines are in each item's own stamp, so mending one spoils no other item.
_BY_ITEM = ("refs", "patterns", "item_hotwords")
# What counts in a model's folder, which may hold inputs and outputs too.
_OF_A_MODEL = (
    *("model*.safetensors", "adapter.*", "pytorch_model*", "language_model/*"),
    *("*config.*", "vocab.*", "*tokenizer.*", "inference.yml", "*.nemo", "*.model"),
    *("tokens.txt", "syms.txt", "units.txt", "*vocab.txt", "*dict.txt", "dict.*.txt"),
    *("labels.json", "labels.txt", "alphabet.json", "added_tokens.json"),
)
# Every run takes the stamps, so only the ends of a setting's large file are read, and
# only a sample of a large array, whose whole checksum could take longer than decoding.
_END_BYTES = 2**20
_SAMPLED_BYTES = 2**13


def _of_value(value: object) -> str:
    return f"{zlib.crc32(ascii(value).encode()):08x}"


def _of_file(path: str) -> object:
    """Neither a file's name nor its time counts, since it may have been copied."""
    if os.path.isdir(path):
        names = sorted(
            {x for own in _OF_A_MODEL for x in glob.glob(own, root_dir=path)}
        )
        files = [(x, _of_file(os.path.join(path, x))) for x in names]
        return os.path.realpath(path), files
    if path == "-" or not os.path.isfile(path):
        return "a pipe" if os.path.exists(path) else path  # Or a name on the hub.
    with open(path, "rb") as file:
        first, size = file.read(_END_BYTES), os.fstat(file.fileno()).st_size
        file.seek(max(size - _END_BYTES, len(first)))
        return size, zlib.crc32(file.read(), zlib.crc32(first))


def _of_recording(path: str) -> object:
    """All of it counts, since an edit such as a bleep keeps its size and its ends."""
    if path == "-" or not os.path.isfile(path):
        return _of_file(path)
    checksum = 0
    with open(path, "rb") as file:
        while block := file.read(_END_BYTES):
            checksum = zlib.crc32(block, checksum)
        return file.tell(), checksum


def _of_bytes(data: memoryview) -> tuple[int, int]:
    step = (len(data) // _SAMPLED_BYTES) | 1  # Odd, to meet every byte of a float.
    return len(data), zlib.crc32(np.frombuffer(data, np.uint8)[::step].tobytes())


def of_settings(args: argparse.Namespace) -> dict[str, str]:
    """By the name of each flag that is set."""
    stamps = {}
    for name, value in sorted(vars(args).items()):
        if name in _NO_SETTINGS or value is None or value is False or callable(value):
            continue
        if name in _BY_ITEM:
            value = True
        elif name in (*_flags.INPUT_FILES, "model", "rescore"):
            value = list(map(_of_file, value if isinstance(value, list) else [value]))
        stamps[name] = _of_value(value)
    return stamps


def of_all(settings: dict[str, str]) -> bytes:
    return _of_value(settings).encode()


def of_item(source: Item | Recording, lines: object) -> str:
    """`lines` is what files such as --refs have for this item."""
    if isinstance(source, Recording):
        return _of_value((_of_recording(source.origin), lines))
    arrays: list[pickle.PickleBuffer] = []  # This way they are not copied.
    rest = pickle.dumps(source.emissions, 5, buffer_callback=arrays.append)
    sums = [_of_bytes(x.raw()) for x in arrays] or _of_bytes(memoryview(rest))
    return _of_value((sums, source.frame_rate, source.channels, lines))
