"""Progress bars, which show only on a terminal and only for slow work."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import Any


def _is_watched() -> bool:
    isatty = getattr(sys.stderr, "isatty", None)
    return bool(isatty and not getattr(sys.stderr, "closed", False) and isatty())


@contextlib.contextmanager
def hub_bars() -> Iterator[None]:
    """huggingface_hub's would go into pipes and logs too."""
    from huggingface_hub import utils

    if _is_watched() or utils.are_progress_bars_disabled():
        yield
        return
    utils.disable_progress_bars()
    try:
        yield
    finally:
        utils.enable_progress_bars()


@contextlib.contextmanager
def bar(title: str, shown: bool, **style: Any) -> Iterator[Callable[[float], object]]:
    """Gives a function that takes the amount now done. `style` is tqdm's."""
    if not shown or not _is_watched():
        yield lambda done: None
        return
    import tqdm  # Slower to import than a small model is to read.

    with tqdm.tqdm(desc=title, delay=1, leave=False, **style) as meter:
        yield lambda done: meter.update(done - meter.n)
