"""Finds the items in files and folders of emissions, and reads one at a time."""

import contextlib
import os
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tensorflow_addons_like.cli import _report, _tables, _tensor_files

_OPENERS = {
    ".npy": _tensor_files.open_numpy,
    ".npz": _tensor_files.open_numpy,
    ".safetensors": _tensor_files.open_safetensors,
}
_SUFFIXES = (*_OPENERS, ".csv", ".tsv")
_KINDS = f"{', '.join(_SUFFIXES[:-1])} or {_SUFFIXES[-1]}"
_PICKLES = (".pt", ".pth", ".pkl", ".pickle")
# Names that say what an array is, and not whose.
_GENERIC_NAME = re.compile(
    r"|arr_\d+|array|data|tensor|x|(ctc_?)?(log_?)?"
    r"(logit|emission|prob|probabilitie|posterior|output|score)s?",
    re.I,
)


class Item(NamedTuple):
    id: str
    origin: str  # Names it in messages.
    emissions: NDArray[Any]
    progress: float  # The share of all the input that ends with it.


class Failure(NamedTuple):
    message: str


class _File(NamedTuple):
    path: str
    id: str
    in_folder: bool


def failure(origin: str, error: BaseException) -> Failure:
    message = _report.describe(error)
    return Failure(message if message.startswith(origin) else f"{origin}: {message}")


def _suffix(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def _natural_order(name: str) -> list[Any]:
    """Puts 2 before 10."""
    parts = re.split(r"([0-9]{1,18})", name)
    return [int(part) if i % 2 else part for i, part in enumerate(parts)]


def _walk(folder: str, above: Collection[str] = ()) -> Iterator[str | OSError]:
    real = os.path.realpath(folder)
    try:
        names = [] if real in above else sorted(os.listdir(folder), key=_natural_order)
    except OSError as error:
        yield error
        return
    for name in names:
        path = os.path.join(folder, name)
        if name.startswith(".") or name == "__MACOSX":
            continue
        if os.path.isdir(path):
            yield from _walk(path, (*above, real))
        elif _suffix(name) in _SUFFIXES:
            yield path


def _without_padding(matrix: NDArray[Any]) -> NDArray[Any]:
    """Drops the last frames if they are filled with one value."""
    end = len(matrix) if matrix.shape[1] > 1 and matrix.dtype.kind == "f" else 0
    if not end:
        return matrix
    while end and (
        (matrix[end - 1] == matrix[end - 1, 0]).all() or np.isnan(matrix[end - 1]).all()
    ):
        end -= 1
    return matrix[:end]


def _matrices(array: NDArray[Any]) -> Sequence[NDArray[Any]] | NDArray[Any]:
    if array.dtype.kind not in "fiu":
        raise ValueError(f"emissions are real numbers, but these are {array.dtype}")
    if array.ndim == 2:
        return [array]
    if array.ndim != 3 or (array.size == 0 and len(array) != 1):
        raise ValueError(
            "emissions are [time, classes] or [batch, time, classes], but these have "
            f"shape {array.shape}"
        )
    # PyTorch's and TensorFlow's CTC functions put the time before a batch of one.
    return [array[:, 0]] if array.shape[1] == 1 else array


class Source:
    """Iterates over the items, with a Failure in the place of each bad one."""

    def __init__(
        self,
        paths: Sequence[str],
        labels: Sequence[str],
        *,
        only: Collection[str] = (),
        other_files: Collection[str] = (),
    ) -> None:
        """`only` picks items by id. In a folder, `other_files` are passed over."""
        self._labels = labels
        self._only = set(only)
        self._files: list[_File] = []
        self._failures: list[Failure] = []
        others = set(map(os.path.realpath, other_files))
        for path in paths:
            if os.path.isdir(path):
                self._add_folder(path, others)
            else:
                stem = os.path.splitext(os.path.basename(path))[0]
                self._files.append(_File(path, stem, in_folder=False))

    def _add_folder(self, folder: str, others: set[str]) -> None:
        before = len(self._files)
        for found in _walk(folder):
            if isinstance(found, OSError):
                self._failures.append(Failure(_report.describe(found)))
            elif not others or os.path.realpath(found) not in others:
                stem = os.path.splitext(os.path.relpath(found, folder))[0]
                self._files.append(_File(found, stem, in_folder=True))
        if len(self._files) == before:
            self._failures.append(Failure(f"{folder}: there is no {_KINDS} file"))

    def __iter__(self) -> Iterator[Item | Failure]:
        yield from self._failures
        seen: set[str] = set()
        for number, file in enumerate(self._files):
            for item in self._read(file):
                if isinstance(item, Failure):
                    yield item
                elif item.id in seen:
                    yield Failure(f"{item.origin}: an earlier item is {item.id!r} too")
                elif not self._only or item.id in self._only:
                    seen.add(item.id)
                    progress = (number + item.progress) / len(self._files)
                    yield item._replace(progress=progress)
        for missing in sorted(self._only - seen):
            yield Failure(f"no item has the id {missing!r}")

    def _open(
        self, path: str
    ) -> contextlib.AbstractContextManager[_tensor_files.Contents]:
        os.stat(path)  # That the file is missing comes first.
        suffix = _suffix(path)
        if suffix in _OPENERS:
            return _OPENERS[suffix](path)
        if suffix in (*_SUFFIXES, ".txt"):
            table = _tables.read(path, self._labels)
            return contextlib.nullcontext({"": lambda: table})
        why = "a pickle can run code, so it is never read; " * (suffix in _PICKLES)
        raise ValueError(f"{why}emissions must be a {_KINDS} file, or a folder")

    def _read(self, file: _File) -> Iterator[Item | Failure]:
        try:
            with self._open(file.path) as contents:
                if not contents:
                    raise ValueError("there are no arrays")
                for number, name in enumerate(contents):
                    origin = f"{file.path}[{name}]" if name else file.path
                    try:
                        for item in _split(file, contents, name, origin):
                            progress = (number + item.progress) / len(contents)
                            yield item._replace(progress=progress)
                    except _report.MISTAKES as error:
                        yield failure(origin, error)
        except _report.MISTAKES as error:
            if file.in_folder and isinstance(error, _tables.NoNumbersError):
                _report.warn(f"{error}, so it is passed over")
            else:
                yield failure(file.path, error)


def _split(
    file: _File, contents: _tensor_files.Contents, name: str, origin: str
) -> Iterator[Item]:
    """Yields the items of one array."""
    id = name
    if _GENERIC_NAME.fullmatch(name):
        id = f"{file.id}-{name.removeprefix('arr_')}" if len(contents) > 1 else file.id
    matrices = _matrices(contents[name]())
    if len(matrices) == 1:
        yield Item(id, origin, matrices[0], 1)
        return
    for i, matrix in enumerate(matrices):
        progress = (i + 1) / len(matrices)
        yield Item(f"{id}-{i}", f"{origin}[{i}]", _without_padding(matrix), progress)
