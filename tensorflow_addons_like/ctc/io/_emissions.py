"""Finds the items in files and folders of emissions, and reads one at a time."""

import contextlib
import itertools
import os
import re
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tensorflow_addons_like.ctc import _arrays, _files, _native
from tensorflow_addons_like.ctc.io import _notes, _tables, _tensor_files

_OPENERS = {
    ".npy": _tensor_files.open_numpy,
    ".npz": _tensor_files.open_numpy,
    ".safetensors": _tensor_files.open_safetensors,
    ".json": _tensor_files.open_json,
}
_SUFFIXES = (*_OPENERS, ".csv", ".tsv")
# In these an id may be an array's name, and not the file's.
_ARCHIVES = (".npz", ".safetensors", ".json")
_KINDS = f"{', '.join(_SUFFIXES[:-1])} or {_SUFFIXES[-1]}"
# What a folder is searched for: sound, then video. A file that is named may be any.
_RECORDINGS = re.compile(
    r"\.(wave?|bwf|rf64|w64|flac|mp[23a]|mpga|og[ga]|opus|spx|aif[fc]?|au|snd|caf|sph"
    r"|m4[abr]|aac|e?ac3|dts|amr|awb|gsm|wma|mka|weba|ape|wv|tta|mpc|dsf|voc|ra"
    r"|mp4|m4v|mov|qt|mkv|webm|avi|wmv|asf|f[l4]v|ogv|mpe?g|m2?ts|ts|vob|mxf"
    r"|3g[p2a]|3gpp|rm|rmvb)"
)
_STANDARD_INPUT = "-"
_PICKLES = (".pt", ".pth", ".pkl", ".pickle")
# Names that say what an array is, and not whose.
_GENERIC_NAME = re.compile(
    r"|arr_\d+|array|data|tensor|x|(ctc_?)?(log_?)?"
    r"(logit|emission|prob|probabilitie|posterior|output|score)s?",
    re.I,
)
_LENGTHS_NAME = re.compile(r"(\w+_)?(len(gth)?s?|sizes)|num_frames", re.I)
_MISTAKES = (ValueError, OSError, MemoryError)


class Item(NamedTuple):
    """One recording's or one line's emissions, from `read_emissions`.

    With several `channels`, `emissions` is a list with an array for each.
    """

    id: str
    emissions: Any  # [time, classes], or a TopK.
    origin: str  # Its file and array, for messages.
    progress: float  # The share of all the input that ends with it.
    frame_rate: float | None = None  # If it was saved with the emissions.
    channels: tuple[int, ...] = _notes.MONO  # Their indices in the recording.


_Model = Callable[[str], NDArray[Any]]


class _File(NamedTuple):
    path: str
    id: str
    in_folder: bool


def _naming(origin: str, error: Exception) -> Exception:
    if getattr(error, "filename", None) or str(error).startswith(origin):
        return error
    if isinstance(error, MemoryError):
        return MemoryError(f"{origin}: out of memory")
    return (OSError if isinstance(error, OSError) else ValueError)(f"{origin}: {error}")


def _suffix(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def _is_recording(path: str) -> bool:
    return bool(_RECORDINGS.fullmatch(_suffix(path)))


def _natural_order(name: str) -> list[Any]:
    """Puts 2 before 10."""
    parts = re.split(r"([0-9]{1,18})", name)
    return [int(part) if i % 2 else part for i, part in enumerate(parts)]


def _walk(
    folder: str, skip: Collection[str], above: Collection[str] = ()
) -> Iterator[str | OSError]:
    """Yields the paths of emissions and recordings. Those in `skip` are real paths."""
    real = os.path.realpath(folder)
    try:
        entries = [] if real in above else list(os.scandir(folder))
    except OSError as error:
        yield error
        return
    for entry in sorted(entries, key=lambda entry: _natural_order(entry.name)):
        if entry.name.startswith(".") or entry.name == "__MACOSX":
            continue
        is_link = entry.is_symlink()
        if os.path.isdir(entry) if is_link else entry.is_dir():
            yield from _walk(entry.path, skip, (*above, real))
        elif _suffix(entry.name) in _SUFFIXES or _is_recording(entry.name):
            target = os.path.realpath(entry) if is_link else f"{real}/{entry.name}"
            if target not in skip:
                yield entry.path


def _find_files(
    path: str, skip: Collection[str], has_model: bool
) -> Iterator[_File | Exception]:
    if path == _STANDARD_INPUT or not os.path.isdir(path):
        yield _File(path, os.path.splitext(os.path.basename(path))[0], False)
        return
    found = list(_walk(path, skip))
    yield from (error for error in found if isinstance(error, OSError))
    paths = [x for x in found if isinstance(x, str)]
    recordings = list(filter(_is_recording, paths))
    paths = [x for x in paths if not _is_recording(x)]
    if has_model:  # Beside recordings, tables and arrays are about them.
        paths = recordings or paths
    # Beside other emissions, JSON files are settings or results.
    paths = [x for x in paths if _suffix(x) != ".json"] or paths
    if not paths:
        hint = "; for its recordings, pass model=NAME" if recordings else ""
        kinds = f"recording, and no {_KINDS}" if has_model else _KINDS
        yield ValueError(f"{path}: there is no {kinds} file{hint}")
    start = len(os.path.join(path, ""))
    yield from (_File(x, os.path.splitext(x[start:])[0], True) for x in paths)


def _stems(id: str) -> set[str]:
    """The names of the files or arrays that could give an item this id."""
    return {id, *(id[: dash.start()] for dash in re.finditer("-", id))}


def _without_padding(matrix: NDArray[Any]) -> NDArray[Any]:
    """By the decoder's rule. But in a file NaN is also how absent values are stored."""
    end = len(matrix)
    while end and np.isnan(matrix[end - 1]).all():
        end -= 1
    floats = _arrays.as_floats(matrix[: end or None], "the emissions")
    return matrix[: _native.unpadded_length(floats)]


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


def _take_lengths(contents: _tensor_files.Contents) -> NDArray[Any] | None:
    """Removes and returns the lengths that go with a padded batch."""
    for name in filter(_LENGTHS_NAME.fullmatch, contents if len(contents) > 1 else ()):
        if (lengths := np.atleast_1d(contents[name]())).ndim == 1:
            del contents[name]
            return lengths
    return None


def _take_classes(contents: _tensor_files.Contents) -> _tensor_files.Contents:
    """Leaves each TopK's values under its id, and returns its classes by that."""
    classes = {}
    for name in list(contents):
        prefix = name.removesuffix("log_probabilities")
        is_field = prefix != name and prefix[-1:] in "/._"
        if is_field and f"{prefix}classes" in contents and prefix[:-1] not in contents:
            contents[prefix[:-1]] = contents.pop(name)
            classes[prefix[:-1]] = contents.pop(f"{prefix}classes")
    return classes


def _top_k(values: NDArray[Any], classes: NDArray[Any]) -> _arrays.TopK:
    if classes.dtype.kind == "f" and (classes == classes.round()).all():
        classes = classes.astype(np.float64).clip(-(2**31), 2**31).astype(np.int64)
    try:
        return _arrays.as_top_k(_arrays.TopK(values, classes))
    except TypeError as error:
        raise ValueError(str(error)) from None


def _cut(array: NDArray[Any], lengths: NDArray[Any]) -> list[NDArray[Any]]:
    is_time_major = array.ndim == 3 and len(array) != array.shape[1] == len(lengths)
    matrices = _matrices(array.swapaxes(0, 1) if is_time_major else array)
    frames = len(matrices[0])
    if len(lengths) != len(matrices) or not np.isin(lengths, range(frames + 1)).all():
        raise ValueError(
            f"the lengths beside it must be {len(matrices)} whole numbers from 0 to "
            f"{frames}, but are {np.array2string(lengths, threshold=8)}"
        )
    return [matrix[: int(n)] for matrix, n in zip(matrices, lengths, strict=True)]


def _unbatched(array: _arrays.Input, lengths: NDArray[Any] | None) -> list[Any]:
    if isinstance(array, _arrays.TopK):
        values, classes = (_unbatched(x, lengths) for x in array)
        pairs = zip(values, classes, strict=True)
        return [_arrays.TopK(own, listed[: len(own)]) for own, listed in pairs]
    if lengths is not None:
        return _cut(array, lengths)
    matrices = _matrices(array)
    return list(map(_without_padding, matrices) if array.ndim == 3 else matrices)


def _split(
    array: _arrays.Input, lengths: NDArray[Any] | None, id: str, origin: str
) -> Iterator[Item]:
    """Yields the items of one array."""
    matrices = _unbatched(array, lengths)
    if len(matrices) == 1:
        yield Item(id, matrices[0], origin, 1)
        return
    for i, matrix in enumerate(matrices):
        yield Item(f"{id}-{i}", matrix, f"{origin}[{i}]", (i + 1) / len(matrices))


def _noted_item(array: Any, note: _notes.Note, id: str, origin: str) -> Item:
    count = len(note.channels)
    shape = (array.classes if isinstance(array, _arrays.TopK) else array).shape
    if len(shape) < 2 or shape[:-2] != ((count,) if count > 1 else ()):
        raise ValueError(f"it has the channels {note.channels}, but the shape {shape}")
    emissions = list(array) if count > 1 else array
    return Item(id, emissions, origin, 1, *note)


class _Reader:
    """Gives the items, with an exception in the place of each bad one."""

    def __init__(
        self,
        labels: Sequence[str],
        ids: Iterable[str] | None,
        model: _Model | None,
        mmap: bool,
    ) -> None:
        self._mmap = mmap
        self._model = model
        self._labels = labels
        self._ids = None if ids is None else set(ids)
        self._stems = {stem for id in self._ids or () for stem in _stems(id)}
        self._seen: set[str] = set()

    def read_all(self, files: list[_File]) -> Iterator[Item | Exception]:
        for number, file in enumerate(self._select(files)):
            for item in self._read(file):
                if not isinstance(item, Item):
                    yield item
                elif item.id in self._seen:
                    yield ValueError(
                        f"{item.origin}: an earlier item is {item.id!r} too"
                    )
                elif self._ids is None or item.id in self._ids:
                    self._seen.add(item.id)
                    yield item._replace(progress=(number + item.progress) / len(files))
        for missing in sorted((self._ids or set()) - self._seen):
            yield ValueError(f"no item has the id {missing!r}")

    def _select(self, files: list[_File]) -> Iterator[_File]:
        """Opens an archive of another name only while an id may still be in it."""
        if self._ids is None:
            yield from files
            return
        names = {file.id for file in files}
        homeless = {id for id in self._ids if names.isdisjoint(_stems(id))}
        put_off = []
        for file in files:
            is_missing = not file.in_folder and not os.path.exists(file.path)
            is_archive = _suffix(file.path) in _ARCHIVES
            is_needed = is_archive and not homeless <= self._seen
            if file.id in self._stems or is_missing or is_needed:
                yield file
            elif is_archive:
                put_off.append(file)
        yield from (file for file in put_off if self._ids - self._seen)

    def _open(
        self, path: str
    ) -> contextlib.AbstractContextManager[_tensor_files.Contents]:
        if path != _STANDARD_INPUT:
            os.stat(path)  # That the file is missing comes first.
        suffix = _suffix(path)
        if suffix == ".npy" and self._mmap:
            return _tensor_files.open_numpy(path, mmap=True)
        if suffix in _OPENERS:
            return _OPENERS[suffix](path)
        if suffix in (*_SUFFIXES, ".txt"):
            table = _tables.read(path, self._labels)
            return contextlib.nullcontext({"": lambda: table})
        if self._model is not None and suffix not in _PICKLES:
            emissions = self._model(path)
            return contextlib.nullcontext({"": lambda: emissions})
        if path == _STANDARD_INPUT:
            raise ValueError("standard input is for a recording; pass model=NAME")
        if _is_recording(path):
            raise ValueError(
                "this is a recording; pass model=NAME to run a model on it"
            )
        why = "a pickle can run code, so it is never read; " * (suffix in _PICKLES)
        raise ValueError(f"{why}emissions must be a {_KINDS} file, or a folder")

    def _read(self, file: _File) -> Iterator[Item | Exception]:
        try:
            with self._open(file.path) as contents:
                if not contents:
                    raise ValueError("there are no arrays")
                yield from self._read_arrays(file, contents)
        except _MISTAKES as error:
            if file.in_folder and isinstance(error, _tables.NoNumbersError):
                warnings.warn(f"{error}, so it is passed over", stacklevel=4)
            else:
                yield _naming(file.path, error)

    def _read_arrays(
        self, file: _File, contents: _tensor_files.Contents
    ) -> Iterator[Item | Exception]:
        lengths, classes = _take_lengths(contents), _take_classes(contents)
        for number, (name, read) in enumerate(contents.items()):
            id = name
            note = read.note if isinstance(read, _tensor_files.Noted) else None
            # Beside a note, a name such as "output" is that of a recording.
            if not name or (note is None and _GENERIC_NAME.fullmatch(name)):
                own = f"-{name.removeprefix('arr_')}" if len(contents) > 1 else ""
                id = file.id + own
            if self._ids is not None and id not in self._stems:
                continue
            origin = f"{file.path}[{name}]" if name else file.path
            try:
                array = _top_k(read(), classes[name]()) if name in classes else read()
                for item in (
                    _split(array, lengths, id, origin)
                    if note is None
                    else [_noted_item(array, note, id, origin)]
                ):
                    progress = (number + item.progress) / len(contents)
                    yield item._replace(progress=progress)
            except _MISTAKES as error:
                yield _naming(origin, error)


def _names(paths: _files.Path | Iterable[_files.Path]) -> list[str]:
    if isinstance(paths, str | bytes | os.PathLike):
        return [os.fsdecode(paths)]
    return list(map(os.fsdecode, paths))


def read_emissions(
    paths: _files.Path | Iterable[_files.Path],
    *,
    labels: Sequence[str] = (),
    model: _Model | None = None,
    ids: Iterable[str] | None = None,
    skip: _files.Path | Iterable[_files.Path] = (),
    mmap: bool = False,
    on_error: Callable[[Exception], object] | None = None,
) -> Iterator[Item]:
    """Yields the items in files and folders, reading one at a time.

    Args:
        paths: .npy, .npz, .safetensors, .json, .csv or .tsv files, or folders of them.
            Nothing is ever unpickled.
        labels: With these, a table's header decides the order of its columns.
        model: Turns a recording's path into emissions, as a `huggingface.AcousticModel`
            does. From a folder that has recordings, only they are then read. It is
            given the path "-" as it is, for standard input.
        ids: Only these items are read.
        skip: Files to pass over in a folder.
        mmap: Maps large .npy files and does not copy them, so one may be larger than
            memory. Overwriting it in place, as `cp` does, can then kill the process.
        on_error: Is given the exception for a bad file or item, and the others go on.
            By default it is raised.
    """
    skipped = set(map(os.path.realpath, _names(skip)))
    found = [
        x
        for path in _names(paths)
        for x in _find_files(path, skipped, model is not None)
    ]
    reader = _Reader(labels, [ids] if isinstance(ids, str) else ids, model, mmap)
    items = reader.read_all([x for x in found if isinstance(x, _File)])
    for item in itertools.chain((x for x in found if not isinstance(x, _File)), items):
        if isinstance(item, Item):
            yield item
        elif on_error is None:
            raise item
        else:
            on_error(item)
