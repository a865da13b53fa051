"""What the commands say on standard error: progress, warnings and errors."""

import contextlib
import re
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

# These get a message, and no traceback.
MISTAKES = (ValueError, OSError, MemoryError)

# The library's messages name an argument as it is passed.
_ARGUMENT = re.compile(r'(?<= )([a-z_]+)=(?:"(\w+)"|True|(-?\d+|[A-Z]+))(?![^ ,.;:)])')

_bars: list[Any] = []
_flags: set[str] = set()
_thread = threading.local()


def name_flags(names: Iterable[str]) -> None:
    """Makes messages show these arguments as flags: `blank=0` as `--blank 0`."""
    _flags.clear()
    _flags.update(names)


def _as_flag(argument: re.Match[str]) -> str:
    name, value = argument[1], argument[2] or argument[3] or ""
    name = f"lm_{name}" if f"lm_{name}" in _flags else name
    flag = f"--{name.replace('_', '-')} {value}".rstrip()
    return flag if name in _flags else argument[0]


def describe(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError) and not str(error).endswith("out of memory"):
        return "out of memory"
    return str(error)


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
    if (held := getattr(_thread, "held", None)) is not None:
        held.append(str(message))
    else:
        say(f"tfal: warning: {_ARGUMENT.sub(_as_flag, str(message))}")


@contextlib.contextmanager
def warnings_held() -> Iterator[list[str]]:
    """Collects this thread's warnings, so that they can be told with their item."""
    _thread.held = []
    try:
        yield _thread.held
    finally:
        _thread.held = None


def error(message: object) -> None:
    say(f"tfal: error: {_ARGUMENT.sub(_as_flag, str(message))}")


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
