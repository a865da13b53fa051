"""Opens the binary files that hold arrays. Nothing is ever unpickled."""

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

from tensorflow_addons_like.cli import _report

# Each array's name, which is "" in a file of one, and a function that reads it.
Contents = dict[str, Callable[[], NDArray[Any]]]

_MAP_FROM_BYTES = 1 << 24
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
        raise ValueError(f"the file is damaged: {_report.describe(error)}") from None


def _from_bfloat16(bits: NDArray[Any]) -> NDArray[np.float32]:
    return (bits.view("<u2").astype(np.uint32) << 16).view(np.float32)


def _from_e5m2(bits: NDArray[Any]) -> NDArray[np.float16]:
    return (bits.astype(np.uint16) << 8).view(np.float16)


def _from_e4m3(bits: NDArray[Any]) -> NDArray[Any]:
    # In a float16's fields the exponent's bias is 8 too large.
    size = ((bits.astype(np.uint16) & 0x7F) << 7).view(np.float16) * np.float16(256)
    return np.where(bits & 0x7F == 0x7F, np.nan, np.where(bits >> 7, -size, size))


# The types of safetensors that NumPy lacks.
_WIDENERS: dict[str, Callable[[NDArray[Any]], NDArray[Any]]] = {
    "BF16": _from_bfloat16,
    "F8_E5M2": _from_e5m2,
    "F8_E4M3": _from_e4m3,
}


def _checked(array: Any) -> NDArray[Any]:
    if not isinstance(array, np.ndarray):
        raise ValueError("this part of the archive is not an array")
    # JAX's and TensorFlow's bfloat16 is saved as two bytes without a type.
    return _from_bfloat16(array) if array.dtype == "V2" else np.asarray(array)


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
        if widen := _WIDENERS.get(part.get_dtype()):
            return widen(_read_bits(path, name)).reshape(part.get_shape())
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
