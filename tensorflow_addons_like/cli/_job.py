"""What is done for one item, on any thread or machine."""

import argparse
from collections.abc import Callable
from typing import NamedTuple

from tensorflow_addons_like import ctc
from tensorflow_addons_like.cli import _items, _report
from tensorflow_addons_like.cli._channels import Hits, Outcome
from tensorflow_addons_like.cli._items import Failure, Recording, Source
from tensorflow_addons_like.ctc.io import Item


class Result(NamedTuple):
    """All that the main process learns of an item, which may be done far away."""

    text: str | None  # None if the work failed.
    warnings: list[str]
    error: str | None
    texts: dict[str, str] | None = None
    # These are large, and only there for --plot and --save-emissions.
    item: Item | None = None
    outcome: Outcome | Hits | None = None

    def with_warnings(self, warnings: list[str]) -> "Result":
        return self._replace(warnings=warnings)

    def without_item(self) -> "Result":
        return self._replace(item=None, outcome=None)


# An item with its result, or with None if that is still to be found.
Task = tuple[Source, Result | Failure | None]
# Stores a new result as soon as it is there, and returns what is still needed of it.
Keeper = Callable[[Item | Recording, Result | Failure], Result | Failure]


class Job(NamedTuple):
    """What is done for one item. It can be pickled, and changes no shared state."""

    args: argparse.Namespace
    decoder: ctc.Decoder
    work: Callable[[Item], Outcome | Hits]

    def hear(self, source: Source) -> Item | Failure:
        return _items.hear(self.args, source)

    def __call__(self, item: Item | Failure) -> Result | Failure:
        if isinstance(item, Failure):
            return item
        args = self.args
        kept = item if args.plot or args.save_emissions else None
        try:
            with _report.warnings_held() as held:
                outcome = self.work(item)
                text = outcome.format(args, item)
        except _report.MISTAKES as error:
            message = _items.failure(item, error, self.decoder).message
            return Result(None, [], message, item=kept)
        return Result(
            text,
            [f"{item.origin}: {warning}" for warning in held],
            outcome.error,
            outcome.texts,
            kept,
            outcome if args.plot else None,
        )
