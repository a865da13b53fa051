"""Gives each item the pattern that --patterns has for it."""

import functools
import re
from collections.abc import Callable

from tensorflow_addons_like import ctc
from tensorflow_addons_like.cli import _items

# Where an id's first part may end: "date-07", "date/07" and "date07" are dates.
_PART_END = re.compile(r"(?<=.)(?=[\W_])|(?<=\D)(?=\d)")


class Fields:
    """An item that the file lacks keeps the decoder's pattern, if there is one."""

    def __init__(self, path: str, decoder: ctc.Decoder) -> None:
        self._path = path
        self._patterns = ctc.io.read_patterns(path)
        self._decoder = decoder
        self._has_fallback = decoder.options["pattern"] is not None
        self._is_used = False
        self._example: str | None = None  # An item that has no line.

    def _key(self, id: str) -> str | None:
        parts = [id[: end.start()] for end in _PART_END.finditer(id)]
        keys = map(self._patterns.match, [id, *reversed(parts)])
        return next((key for key in keys if key is not None), None)

    @functools.cached_property
    def _compile(self) -> Callable[[str], ctc.Decoder]:
        """Made at the first use, since a cache cannot be sent to a cluster."""
        return functools.lru_cache(1024)(
            lambda pattern: self._decoder.with_options(pattern=pattern)
        )

    def pattern_for(self, id: str) -> str | None:
        return None if (key := self._key(id)) is None else self._patterns[key]

    def decoder_for(self, id: str) -> ctc.Decoder:
        if (key := self._key(id)) is not None:
            try:
                return self._compile(self._patterns[key])
            except ValueError as error:
                raise ValueError(f"{self._path}, at {key!r}: {error}") from None
        if not self._has_fallback:
            raise ValueError(
                f"no line of {self._path} has the id {id!r} or its first part; add "
                "one, or give --pattern for all such items"
            )
        return self._decoder

    def note_use(self, id: str) -> None:
        if self._key(id) is not None:
            self._is_used = True
        elif self._has_fallback:
            self._example = min(self._example or id, id)

    def check_use(self, *, saw_all: bool) -> int:
        """Says if no item had a line, and returns the exit status."""
        if self._is_used or self._example is None:
            return 0
        own = next(iter(self._patterns))
        return _items.report_no_match(self._path, own, self._example, saw_all)
