"""What the commands say on standard error: progress, warnings and errors."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import Any

# These get a message, and no traceback.
MISTAKES = (ValueError, OSError, MemoryError)

_bars: list[Any] = []


def describe(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return "out of memory" if isinstance(error, MemoryError) else str(error)


@contextlib.contextmanager
def bar_hidden() -> Iterator[None]:
    """Keeps what the block prints out of the progress bar."""
    for bar in _bars:
        bar.clear()
    yield
    for bar in _bars:
        bar.refresh()


def say(message: str) -> None:
    with bar_hidden():
        print(message, file=sys.stderr)


def warn(message: object) -> None:
    say(f"tfal: warning: {message}")


def error(message: object) -> None:
    say(f"tfal: error: {message}")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextlib.contextmanager
def progress(title: str) -> Iterator[Callable[[float], None]]:
    """Shows a bar on a terminal. Gives a function that takes the share now done."""
    if not sys.stderr.isatty():
        yield lambda share: None
        return
    import tqdm

    layout = "{l_bar}{bar}| {elapsed}<{remaining}"
    with tqdm.tqdm(desc=title, total=1000, bar_format=layout, leave=False) as bar:

        def show(share: float) -> None:
            bar.update(int(1000 * min(share, 1)) - bar.n)

        _bars.append(bar)
        try:
            yield show
        finally:
            _bars.pop()
