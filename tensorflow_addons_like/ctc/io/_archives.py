"""Writes emissions as `read_emissions` reads them."""

import contextlib
import io
import zipfile
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tensorflow_addons_like.ctc import _arrays, _checks, _files


class _Sink(io.RawIOBase):
    """A function that takes bytes, as the file that zipfile wants."""

    def __init__(self, write: Callable[[bytes], object]) -> None:
        self._write = write

    def write(self, data: bytes, /) -> int:  # type: ignore[override]
        self._write(data)
        return len(data)


def _narrowed(classes: NDArray[Any]) -> NDArray[Any]:
    if classes.min(initial=0) < 0:
        return classes
    return classes.astype(np.min_scalar_type(classes.max(initial=0)))


@contextlib.contextmanager
def write_emissions(path: _files.Path) -> Iterator[Callable[[str, Any], None]]:
    """Gives a function that adds an id's `[time, classes]`, or `TopK`, to a .npz file.

    The file is replaced when the block ends without an exception.
    """
    ids: set[str] = set()
    with (
        _files.write_atomically(path) as write,
        zipfile.ZipFile(_Sink(write), "w") as archive,
    ):

        def add(id: str, emissions: Any) -> None:
            if _checks.string("id", id) in ids:
                raise ValueError(f"an earlier item is {id!r} too")
            matrix = _arrays.as_matrix(emissions, 0)
            ids.add(id)
            if isinstance(matrix, _arrays.TopK):
                arrays = {
                    f"{id}/log_probabilities": matrix.log_probabilities,
                    f"{id}/classes": _narrowed(matrix.classes),
                }
            else:
                arrays = {id: matrix}
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                    np.lib.format.write_array(entry, array)

        yield add
