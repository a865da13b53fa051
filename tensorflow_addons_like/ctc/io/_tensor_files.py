"""Opens the files that hold arrays. Nothing is ever unpickled."""

import contextlib
import dataclasses
import functools
import json
import os
import tokenize
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tensorflow_addons_like.ctc.io import _lines, _notes, _tables

# Each array's name, which is "" in a file of one, and a function that reads it.
Contents = dict[str, Callable[[], NDArray[Any]]]

# Each mapping keeps a file open, and a folder may have thousands of small ones.
_MAP_FROM_BYTES = 1 << 24
# The types of safetensors that NumPy lacks, by their names in ml_dtypes.
_SMALL_FLOATS = {
    "BF16": "bfloat16",
    "F8_E5M2": "float8_e5m2",
    "F8_E4M3": "float8_e4m3fn",
}
_PLAIN_TYPES = {
    f"{kind.upper()}{8 * size}": f"<{kind}{size}"
    for kind, sizes in (("f", (2, 4, 8)), ("i", (1, 2, 4, 8)), ("u", (1, 2, 4, 8)))
    for size in sizes
} | {"BOOL": "?"}
_NUMPY_FAILURES = (
    ValueError,
    EOFError,
    OverflowError,
    RuntimeError,
    SyntaxError,
    TypeError,
    tokenize.TokenError,
    zipfile.BadZipFile,
    zlib.error,
)


@dataclasses.dataclass(frozen=True)
class Noted:
    """Among the contents, an array that was saved with its frame rate and channels."""

    read: Callable[[], NDArray[Any]]
    note: _notes.Note

    def __call__(self) -> NDArray[Any]:
        return self.read()


def _with_note(
    read: Callable[[], NDArray[Any]], note: _notes.Note | None
) -> Callable[[], NDArray[Any]]:
    return read if note is None else Noted(read, note)


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except _NUMPY_FAILURES as error:
        if "pickle" in str(error) or "Python objects" in str(error):
            raise ValueError(
                "this is not an array of numbers, and pickled data is never read; "
                "save a list of arrays with numpy.savez(file, *arrays)"
            ) from None
        raise ValueError(f"the file is damaged: {error}") from None


def _widened(bits: NDArray[Any], small_float: str) -> NDArray[np.float32]:
    import ml_dtypes

    return np.asarray(bits.view(getattr(ml_dtypes, small_float)), np.float32)


def _checked(array: Any) -> NDArray[Any]:
    if not isinstance(array, np.ndarray):
        raise ValueError("this part of the archive is not an array")
    # JAX's and TensorFlow's bfloat16 is saved as two bytes without a type.
    return _widened(array, "bfloat16") if array.dtype == "V2" else np.asarray(array)


@contextlib.contextmanager
def open_numpy(path: str, mmap: bool = False) -> Iterator[Contents]:
    is_mapped = mmap and os.path.getsize(path) > _MAP_FROM_BYTES
    with _explained():
        file = np.load(path, mmap_mode="r" if is_mapped else None, allow_pickle=False)
    if isinstance(file, np.ndarray):
        yield {"": _with_note(lambda: _checked(file), _notes.ending_file(path))}
        return

    def read(name: str) -> NDArray[Any]:
        with _explained():
            array = file[name]
        return _checked(array)

    with file:
        notes = {
            entry.filename.removesuffix(".npy"): _notes.ending(entry.comment)
            for entry in file.zip.infolist()
        }
        yield {
            name: _with_note(functools.partial(read, name), notes.get(name))
            for name in file.files
        }


@contextlib.contextmanager
def open_safetensors(path: str) -> Iterator[Contents]:
    """The library checks the file. Its own reads go through a mapping, and so would
    crash if the file were overwritten meanwhile."""
    import safetensors

    def read(name: str) -> NDArray[Any]:
        kind, (begin, end) = header[name]["dtype"], header[name]["data_offsets"]
        if kind not in _SMALL_FLOATS | _PLAIN_TYPES:
            raise ValueError(f"the type {kind} is not supported")
        file.seek(start + begin)
        bits = np.fromfile(file, np.uint8, end - begin)
        now = os.fstat(file.fileno())
        if (now.st_mtime_ns, now.st_size) != (first.st_mtime_ns, first.st_size):
            raise ValueError("the file was changed while it was being read")
        if kind in _SMALL_FLOATS:
            return _widened(bits, _SMALL_FLOATS[kind]).reshape(header[name]["shape"])
        return bits.view(_PLAIN_TYPES[kind]).reshape(header[name]["shape"])

    with open(path, "rb") as file:
        first = os.fstat(file.fileno())
        try:
            checked: Any = safetensors.safe_open(path, framework="numpy")
        except safetensors.SafetensorError as error:
            raise ValueError(f"the file is damaged: {error}") from None
        with checked:
            names = checked.keys()
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        start = file.tell()
        yield {name: functools.partial(read, name) for name in names}


def _from_lists(lists: Any) -> NDArray[Any]:
    try:
        array = np.array(lists)
    except ValueError:
        raise ValueError("the frames are not all of one length") from None
    if array.dtype.kind not in "fiu":
        raise ValueError("emissions are lists of numbers, without null or text")
    return array


@contextlib.contextmanager
def open_json(path: str) -> Iterator[Contents]:
    """Takes nested lists, or an object that names several."""
    match value := _lines.read_json(path):
        case dict():
            arrays = {k: x for k, x in value.items() if isinstance(x, list)}
        case [[list(), *_], _, *_]:  # A batch, whose items may differ in length.
            arrays = {f"arr_{i}": item for i, item in enumerate(value)}
        case _:
            arrays = {"": value}
    if not any(
        isinstance(x, list) and x and isinstance(x[0], list) for x in arrays.values()
    ):
        raise _tables.NoNumbersError(f"{path}: there is no list of frames")
    yield {name: functools.partial(_from_lists, x) for name, x in arrays.items()}
