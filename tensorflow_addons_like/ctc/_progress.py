"""Progress bars, which show only on a terminal and only for slow work."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import Any


@contextlib.contextmanager
def bar(title: str, shown: bool, **style: Any) -> Iterator[Callable[[float], object]]:
    """Gives a function that takes the amount now done. `style` is tqdm's."""
    isatty = getattr(sys.stderr, "isatty", None)
    if not shown or not isatty or getattr(sys.stderr, "closed", False) or not isatty():
        yield lambda done: None
        return
    import tqdm  # Slower to import than a small model is to read.

    with tqdm.tqdm(desc=title, delay=1, leave=False, **style) as meter:
        yield lambda done: meter.update(done - meter.n)
