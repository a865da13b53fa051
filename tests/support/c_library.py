"""Calls libtfal.so through ctypes, and gives results as the NumPy interface does."""

import contextlib
import ctypes
import functools
import types
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator
from ctypes import POINTER, byref, c_char_p, c_double, c_int32, c_int64, c_size_t
from ctypes import c_void_p as Handle
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tensorflow_addons_like import ctc, library_path

_ERRORS = {1: ValueError, 2: ctc.FormatError, 3: OSError, 4: MemoryError}
_TYPES = {"float32": 1, "float16": 2, "float64": 4}


class _Word(ctypes.Structure):
    _fields_ = (
        ("text", Handle),
        ("text_size", c_size_t),
        ("start", c_int64),
        ("end", c_int64),
        ("confidence", c_double),
    )


@functools.cache
def _function(name: str, returns: Any) -> Any:
    function = ctypes.CDLL(library_path("libtfal"))[f"tfal_{name}"]
    function.restype = returns
    return function


def _call(name: str, *arguments: object) -> None:
    error = ctypes.create_string_buffer(1024)
    if status := _function(name, c_int32)(*arguments, error):
        raise _ERRORS.get(status, RuntimeError)(error.value.decode())


@contextlib.contextmanager
def _made(kind: str, name: str, *arguments: object) -> Iterator[Handle]:
    """The handle that a function gives, which is freed afterwards."""
    handle = Handle()
    _call(name, *arguments, byref(handle))
    try:
        yield handle
    finally:
        _function(f"{kind}_free", None)(handle)


def _keep(owner: object, made: contextlib.AbstractContextManager[Handle]) -> Handle:
    stack = contextlib.ExitStack()
    weakref.finalize(owner, stack.close)
    return stack.enter_context(made)


@contextlib.contextmanager
def _options(hotwords: Iterable[str], **numbers: int | None) -> Iterator[Handle]:
    with _made("options", "options_new") as options:
        for hotword in hotwords:
            _call("options_add_hotword", options, hotword.encode())
        for name, number in numbers.items():
            if number is not None:
                _call(f"options_set_{name}", options, c_int64(number))
        yield options


def _frames(array: NDArray[Any]) -> tuple[object, ...]:
    dtype = array.dtype.name if array.dtype.name in _TYPES else "float32"
    values = np.ascontiguousarray(array, dtype).ctypes.data_as(Handle)
    return values, _TYPES[dtype], *map(c_int64, array.shape)


def _reader(kind: str, handle: Handle) -> Callable[..., Any]:
    return lambda name, returns, *more: _function(f"{kind}_{name}", returns)(
        handle, *more
    )


def _words(get: Callable[..., Any], name: str) -> list[ctc.Span]:
    count = get(f"{name}_count", c_size_t)
    words = (get(name, POINTER(_Word), c_size_t(i))[0] for i in range(count))
    return [
        ctc.Span(_text(x.text, x.text_size), x.start, x.end, x.confidence)
        for x in words
    ]


def _text(address: int, size: int) -> str:
    return ctypes.string_at(address, size).decode()


def _warn(get: Callable[..., Any]) -> None:
    for line in get("warning", c_char_p).decode().splitlines():
        warnings.warn(line, stacklevel=2)


def _results(handle: Handle) -> list[Any]:
    results = []
    while handle:
        get = _reader("result", handle)
        _warn(get)
        results.append(
            types.SimpleNamespace(
                text=_text(get("text", Handle), get("text_size", c_size_t)),
                score=get("score", c_double),
                labels=get("labels", POINTER(c_int32))[: get("label_count", c_size_t)],
                words=_words(get, "word"),
            )
        )
        handle = Handle(get("next", Handle))
    return results


class Decoder:
    def __init__(self, contents: bytes) -> None:
        made = _made("decoder", "decoder_from_bytes", contents, c_size_t(len(contents)))
        self._handle = _keep(self, made)
        self.frame_rate = _reader("decoder", self._handle)("frame_rate", c_double)

    def decode(
        self, array: NDArray[Any], hotwords: Iterable[str], nbest: int | None = None
    ) -> list[Any]:
        with (
            _options(hotwords, nbest=nbest) as options,
            _made("result", "decode", self._handle, *_frames(array), options) as result,
        ):
            return _results(result)

    def stream(
        self, hotwords: Iterable[str] = (), flush_after: int | None = None
    ) -> "Stream":
        with _options(hotwords, flush_after=flush_after) as options:
            return Stream(self._handle, options)


class Stream:
    def __init__(self, decoder: Handle, options: Handle) -> None:
        self._handle = _keep(self, _made("stream", "stream_new", decoder, options))

    def _partial(self, name: str, *arguments: object) -> Any:
        with _made("partial", name, self._handle, *arguments) as partial:
            get = _reader("partial", partial)
            _warn(get)
            fields = {
                "new_words": _words(get, "new_word"),
                "silent_frames": get("silent_frames", c_int64),
            }
            for field in ("text", "stable"):
                text, size = Handle(), c_size_t()
                _call(f"partial_{field}", partial, byref(text), byref(size))
                fields[field] = _text(text.value or 0, size.value)
            return types.SimpleNamespace(**fields)

    def feed(self, chunk: NDArray[Any]) -> Any:
        return self._partial("stream_feed", *_frames(chunk))

    def flush(self) -> Any:
        return self._partial("stream_flush")

    def finish(self) -> Any:
        with _made("result", "stream_finish", self._handle) as result:
            return _results(result)[0]
