"""Phrases that are ready to be found."""

from collections.abc import Mapping
from typing import Any

from tensorflow_addons_like.ctc import _arrays, _native, _options
from tensorflow_addons_like.ctc._hotword import Hotwords
from tensorflow_addons_like.ctc._results import Span


class Finder:
    def __init__(self, core: _native.Decoder, rows: list[Any]) -> None:
        self.rows = rows
        self._core = core
        self._texts = [row if isinstance(row, str) else row[0] for row in rows]
        self._finder = _native.Finder(core, rows)
        self.warning = self._finder.warning.replace(" hotwords,", " phrases,", 1)

    def find(
        self, matrix: _arrays.Input, threshold: float
    ) -> tuple[_native.Result, list[Span]]:
        least = _options._real("threshold", threshold)
        result, hits = self._finder.find(self._core, matrix, least)
        spans = (Span(self._texts[hit[0]], *hit[1:]) for hit in hits)
        # A phrase may be listed twice.
        return result, list({span[:3]: span for span in spans}.values())


def finder_for(core: _native.Decoder, phrases: Hotwords, last: Finder | None) -> Finder:
    """A folder is searched for one list, so the last is not prepared again."""
    given = _options.listed("phrases", phrases, _native.MAX_HOTWORDS)
    rows = _options.hotword_rows(phrases if isinstance(phrases, Mapping) else given)
    return last if last is not None and last.rows == rows else Finder(core, rows)
