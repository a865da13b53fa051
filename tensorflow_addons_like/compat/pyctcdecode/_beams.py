"""A list of beams whose tail is searched for only if it is read.

Most callers read `beams[0]` alone, and the others cost ten times as much: their
search merges no hypotheses, and each needs its words' frames.
"""

import threading
from collections.abc import Callable
from typing import Any, SupportsIndex

# Every method of a list that reads or changes its contents.
_METHODS = """
    __add__ __contains__ __delitem__ __eq__ __ge__ __gt__ __iadd__ __imul__ __iter__
    __le__ __len__ __lt__ __mul__ __ne__ __repr__ __reversed__ __rmul__ __setitem__
    append clear copy count extend index insert pop remove reverse sort
"""


class Beams(list[Any]):
    """Holds `first`, and appends `find_rest()` before anything else is done to it."""

    def __init__(self, first: Any, find_rest: Callable[[], list[Any]]) -> None:
        super().__init__([first])
        self._find_rest: Callable[[], list[Any]] | None = find_rest
        self._lock = threading.Lock()

    def _whole(self) -> "Beams":
        with self._lock:
            if self._find_rest is not None:
                list.extend(self, self._find_rest())
                self._find_rest = None
        return self

    def __getitem__(self, index: Any) -> Any:
        return list.__getitem__(self if index == 0 else self._whole(), index)

    def __bool__(self) -> bool:
        return list.__len__(self) > 0

    def __radd__(self, other: list[Any]) -> list[Any]:
        return other + self.copy()

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return list, (self.copy(),)


def _on_whole(method: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        return method(
            *(x._whole() if isinstance(x, Beams) else x for x in args), **kwargs
        )

    return call


for _name in _METHODS.split():
    setattr(Beams, _name, _on_whole(getattr(list, _name)))
