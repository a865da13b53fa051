"""Where results go. A file appears whole or not at all."""

import contextlib
import errno
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator

from tensorflow_addons_like.cli import _report
from tensorflow_addons_like.ctc import io

# Takes an item's id and its text.
Writer = Callable[[str, str], None]


def is_folder(path: str | None) -> bool:
    return path is not None and (path.endswith("/") or os.path.isdir(path))


def _check_writable(path: str, place: str) -> None:
    if not os.access(place, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)


def make_folder(path: str) -> None:
    os.makedirs(path, exist_ok=True)
    _check_writable(path, path)


def check_file(path: str, inputs: Iterable[str]) -> None:
    """Finds before the work what would go wrong after it."""
    if is_folder(path):
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), path)
    if not path or not os.path.isdir(os.path.dirname(path) or "."):
        raise ValueError(f"{path!r} is not in a folder that exists")
    if os.path.isfile(path):
        for other in filter(os.path.exists, inputs):
            if os.path.samefile(path, other):
                raise ValueError(f"{path} is an input too, and would be overwritten")
    if os.path.exists(path):
        _check_writable(path, path)
    if os.path.isfile(path) or not os.path.exists(path):  # A new file takes its place.
        _check_writable(path, os.path.dirname(os.path.realpath(path)))


def encode(text: str) -> bytes:
    # A file's name, and so an id, may be in any encoding.
    return text.encode(errors="backslashreplace")


def print_text(text: str) -> None:
    """Writes UTF-8 to standard output, whatever the locale."""
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(encode(text))
        return
    with _report.bar_hidden():
        sys.stdout.buffer.write(encode(text))
        sys.stdout.buffer.flush()


@contextlib.contextmanager
def in_sorted_order(write: Writer) -> Iterator[Writer]:
    """Holds the items back, and writes them as `LC_ALL=C sort` would order them."""
    held: list[tuple[str, str]] = []
    try:
        yield lambda id, text: held.append((id, text))
    finally:
        for id, text in sorted(held, key=lambda x: encode(x[1].partition(" ")[0])):
            write(id, text)


def own_file(folder: str, id: str, suffix: str) -> str:
    name = re.sub(r"[%/\0]", lambda c: f"%{ord(c[0]):02X}", id)
    return os.path.join(folder, name + suffix)


@contextlib.contextmanager
def open_writer(
    path: str | None, suffix: str, inputs: list[str], on_written: Callable[[str], None]
) -> Iterator[Writer]:
    """A folder gets a file for each item. With no item, an old file is left alone."""
    if path is None or path == "-":
        yield lambda id, text: print_text(text)
        sys.stdout.flush()
    elif is_folder(path):
        make_folder(path)
        namesakes = [name for name in inputs if name.endswith(suffix)]

        def write_own_file(id: str, text: str) -> None:
            target = own_file(path, id, suffix)
            check_file(target, namesakes)
            with io.write_atomically(target) as write:
                write(encode(text))
            on_written(target)

        yield write_own_file
    else:
        with contextlib.ExitStack() as stack:
            opened: list[Callable[[bytes], object]] = []

            def append(id: str, text: str) -> None:
                if not opened:
                    opened.append(stack.enter_context(io.write_atomically(path)))
                opened[0](encode(text))

            yield append
        if opened:
            on_written(path)
