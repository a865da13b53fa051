"""Stores a run's results and emissions, in an order that a kill cannot spoil."""

import argparse
import contextlib
from collections.abc import Callable, Iterator

from tensorflow_addons_like.cli import _audio, _flags, _output, _report
from tensorflow_addons_like.cli._items import Failure, Recording, Source
from tensorflow_addons_like.cli._job import Result, Task
from tensorflow_addons_like.cli._resume import Ledger
from tensorflow_addons_like.ctc.io import Item


class Store:
    """An item's own files are written when it is done, and shared ones in order."""

    def __init__(
        self,
        args: argparse.Namespace,
        ledger: Ledger,
        write: _output.Writer,
        save: Callable[[Item], None],
    ) -> None:
        self._ledger, self._write, self._save = ledger, write, save
        self._is_folder = _output.is_folder(args.output)
        self._is_archive = _audio.is_archive(args.save_emissions or "")
        self._needs_items = self._is_archive or args.plot is not None

    def task(self, source: Source) -> Task:
        if isinstance(source, Failure):
            return source, source
        return source, self._ledger.earlier(source)

    def keep(
        self, source: Item | Recording, result: Result | Failure
    ) -> Result | Failure:
        """For each new result, on any thread and in any order."""
        if isinstance(result, Result):
            if result.item and not self._is_archive:
                self._save(result.item)
            if result.text is not None and self._is_folder:
                self._write(source.id, result.text)
            if not self._needs_items:
                result = result.without_item()
        self._ledger.add(source, result)
        return result

    def append(self, source: Source, result: Result | Failure) -> None:
        """For every result, in the input's order."""
        if isinstance(source, Failure) or isinstance(result, Failure) or result.error:
            self._ledger.has_failures = True
        if isinstance(source, Failure) or isinstance(result, Failure):
            return
        if result.item and self._is_archive:
            self._save(result.item)
        if result.text is not None and not self._is_folder:
            self._write(source.id, result.text)


@contextlib.contextmanager
def open_store(
    args: argparse.Namespace, suffix: str, lines: Callable[[str], object]
) -> Iterator[Store]:
    ledger, inputs = Ledger(args, suffix, lines), _flags.input_files(args)
    with ledger, contextlib.ExitStack() as stack:
        writer = _output.open_writer(args.output, suffix, inputs, ledger.tag)
        write = stack.enter_context(writer)
        ledger.open()
        if args.format == "ctm" and not _output.is_folder(args.output):
            write = stack.enter_context(_output.in_sorted_order(write))  # For sclite.
        save = stack.enter_context(_audio.saver(args.save_emissions))
        yield Store(args, ledger, write, save)
        others = 0
        for id, text in ledger.others():
            write(id, text)
            others += 1
    if ledger.passed_over:
        _report.say(
            f"Passed over {_report.count(ledger.passed_over, 'finished item')}."
        )
    if others:
        count = _report.count(others, "earlier item")
        _report.say(f"{args.output} also keeps {count} that this run did not read.")
    counts_errors = "nbest" in args and args.refs is not None  # Only decode does.
    if ledger.from_output and counts_errors:
        _report.warn(
            f"the error rates leave out {_report.count(ledger.from_output, 'item')} "
            "of a run that had ended; leave out --resume to count them all"
        )
