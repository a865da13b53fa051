"""Opens the files that hold arrays. Nothing is ever unpickled."""

import contextlib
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

from tensorflow_addons_like.ctc.io import _lines, _tables

# Each array's name, which is "" in a file of one, and a function that reads it.
Contents = dict[str, Callable[[], NDArray[Any]]]

_MAP_FROM_BYTES = 1 << 24
# The types of safetensors that NumPy lacks, by their names in ml_dtypes.
_SMALL_FLOATS = {
    "BF16": "bfloat16",
    "F8_E5M2": "float8_e5m2",
    "F8_E4M3": "float8_e4m3fn",
}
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
def open_numpy(path: str) -> Iterator[Contents]:
    is_large = os.path.getsize(path) > _MAP_FROM_BYTES
    with _explained():
        file = np.load(path, mmap_mode="r" if is_large else None, allow_pickle=False)
    if isinstance(file, np.ndarray):
        yield {"": lambda: _checked(file)}
        return

    def read(name: str) -> NDArray[Any]:
        with _explained():
            array = file[name]
        return _checked(array)

    with file:
        yield {name: functools.partial(read, name) for name in file.files}


def _read_bits(path: str, name: str) -> NDArray[np.uint8]:
    """The library has checked the offsets, but hands out no bytes of one tensor."""
    with open(path, "rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        begin, end = header[name]["data_offsets"]
        return np.fromfile(file, np.uint8, end - begin, offset=begin)


@contextlib.contextmanager
def open_safetensors(path: str) -> Iterator[Contents]:
    import safetensors

    def read(name: str) -> NDArray[Any]:
        part = file.get_slice(name)
        if kind := _SMALL_FLOATS.get(part.get_dtype()):
            return _widened(_read_bits(path, name), kind).reshape(part.get_shape())
        try:
            return np.asarray(file.get_tensor(name))
        except (safetensors.SafetensorError, TypeError, AttributeError):
            raise ValueError(f"the type {part.get_dtype()} is not supported") from None

    try:
        file: Any = safetensors.safe_open(path, framework="numpy")
    except safetensors.SafetensorError as error:
        raise ValueError(f"the file is damaged: {error}") from None
    with file:
        names = file.keys()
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
