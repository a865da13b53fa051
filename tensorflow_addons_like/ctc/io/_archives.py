"""Writes emissions as `read_emissions` reads them."""

import contextlib
import io
import os
import zipfile
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from tensorflow_addons_like.ctc import _arrays, _checks, _files
from tensorflow_addons_like.ctc.io import _notes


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


class _Add(Protocol):
    def __call__(
        self,
        id: str,
        emissions: Any,
        *,
        frame_rate: float | None = None,
        channels: Iterable[int] = _notes.MONO,
    ) -> None: ...


def _named_arrays(id: str, emissions: Any, channels: int) -> dict[str, NDArray[Any]]:
    if channels > 1:
        matrices: list[Any] = [_arrays.as_matrix(x, 0) for x in emissions]
        shapes = {getattr(matrix, "shape", None) for matrix in matrices}
        if len(matrices) != channels or len(shapes) > 1 or None in shapes:
            raise ValueError(f"{channels} channels need as many arrays, of one shape")
        return {id: np.stack(matrices)}
    matrix = _arrays.as_matrix(emissions, 0)
    if not isinstance(matrix, _arrays.TopK):
        return {id: matrix}
    return {
        f"{id}/log_probabilities": matrix.log_probabilities,
        f"{id}/classes": _narrowed(matrix.classes),
    }


@contextlib.contextmanager
def write_emissions(path: _files.Path) -> Iterator[_Add]:
    """Gives a function that adds an id's `[time, classes]`, or `TopK`, to a .npz file.

    The function also takes an `Item`'s `frame_rate` and `channels`, by name. A .npy
    file holds one item, without its id. The file is replaced when the block ends
    without an exception.
    """
    ids: set[str] = set()
    is_archive = not os.fsdecode(path).lower().endswith(".npy")
    with contextlib.ExitStack() as stack:
        sink = _Sink(stack.enter_context(_files.write_atomically(path)))
        archive = is_archive and stack.enter_context(zipfile.ZipFile(sink, "w"))

        def add(
            id: str,
            emissions: Any,
            *,
            frame_rate: float | None = None,
            channels: Iterable[int] = _notes.MONO,
        ) -> None:
            if _checks.string("id", id) in ids:
                raise ValueError(f"an earlier item is {id!r} too")
            note = _notes.checked(frame_rate, channels)
            comment = b"" if note == _notes.Note() else note.to_bytes()
            arrays = _named_arrays(id, emissions, len(note.channels))
            if not archive and len(ids) + len(arrays) > 1:
                raise ValueError("a .npy file holds one array; name a .npz file")
            ids.add(id)
            for name, array in arrays.items():
                if not archive:
                    np.lib.format.write_array(sink, array)
                    sink.write(comment)
                    continue
                entry = zipfile.ZipInfo(f"{name}.npy")
                entry.comment = comment
                with archive.open(entry, "w", force_zip64=True) as file:
                    np.lib.format.write_array(file, array)

        yield add
