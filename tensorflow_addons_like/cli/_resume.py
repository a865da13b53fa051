"""`--resume`: finds the items that an earlier run finished, and notes this run's.

Every run that writes a file or a folder keeps a journal. A line with "settings" begins
a run, and each other line is an item. The journal is deleted when the output is whole,
so without one the output itself tells what is done.
"""

import argparse
import contextlib
import json
import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

import xopen

from tensorflow_addons_like import ctc
from tensorflow_addons_like.cli import _audio, _output, _report, _stamps
from tensorflow_addons_like.cli._items import Failure, Recording
from tensorflow_addons_like.cli._job import Result
from tensorflow_addons_like.cli._journal import Journal
from tensorflow_addons_like.ctc.io import Item

# The extended attribute by which a finished file remembers its settings.
_TAG = "user.tfal.settings"
# A run that is stopped sooner, and ran no model, is not worth leaving a file behind.
_BRIEF_SECONDS = 10
_AFRESH = "give the same ones, another --output, or leave out --resume to start afresh"
_LINES = {
    "text": re.compile(r"([^\t]*)\t[^\t]*"),
    "tsv": re.compile(r"([^\t]*)(?:\t[^\t]*){4,}"),
    "ctm": re.compile(r"(\S+) \d+ [\d.]+ [\d.]+ \S+ [\d.]+"),
    "jsonl": re.compile(r'\{"id": ("(?:[^"\\]|\\.)*"), .*\}'),
}


def check_arguments(args: argparse.Namespace) -> None:
    if not args.resume:
        return
    if not _is_stored(args.output):
        raise ValueError("--resume needs --output FILE or --output FOLDER/")
    if args.save_emissions is not None and _audio.is_archive(args.save_emissions):
        raise ValueError(
            f"--resume cannot add to {args.save_emissions}, which is written whole or "
            "not at all; pass --save-emissions FOLDER/"
        )


def _is_stored(path: str | None) -> bool:
    if path is None or path == "-" or os.path.abspath(path).startswith("/dev/std"):
        return False
    return _output.is_folder(path) or os.path.isfile(path) or not os.path.exists(path)


def _key(id: str, format: str) -> str:
    """The id as the format's lines begin with it."""
    if format not in _LINES:
        return ""  # Subtitles have one item.
    if format == "jsonl":
        return id
    line = ctc.io.format_hits([ctc.Span("", 0, 0, 1.0)], "tsv", id=id, frame_rate=1)
    key = _output.encode(line.partition("\t")[0]).decode()
    if format == "ctm":
        return re.sub("^;;", "_;;", key.replace(" ", "_") or "_")
    return key


def _read_items(path: str, format: str) -> dict[str, str]:
    """The text of each whole item in a file of results, by its key."""
    with xopen.xopen(path, "rb", threads=0) as file:
        text = file.read().decode(errors="replace")
    if format not in _LINES:
        mark = "intervals" if format == "textgrid" else "-->"
        return {"": text} if mark in text and text.endswith("\n") else {}
    *lines, cut = text.split("\n")
    items: dict[str, list[str]] = {}
    for number, line in enumerate(lines, 1):
        if not (match := _LINES[format].fullmatch(line)):
            raise ValueError(
                f"{path}:{number}: this is no line of the format {format}, so --resume "
                "cannot go on from it"
            )
        key = json.loads(match[1]) if format == "jsonl" else match[1]
        items.setdefault(key, []).append(line + "\n")
    if cut and lines:  # It may belong to the item before it.
        start = lines[-1][: match.end(1) + 1] if match else ""
        if cut.startswith(start) or start.startswith(cut):
            del items[key]
    return {key: "".join(own) for key, own in items.items()}


class Ledger:
    """What is done of one output."""

    def __init__(
        self, args: argparse.Namespace, suffix: str, lines: Callable[[str], object]
    ) -> None:
        self._args, self._suffix, self._lines = args, suffix, lines
        self._is_folder = _output.is_folder(args.output)
        self._journal: Journal | None = None
        self._lock = threading.Lock()
        self._settings: dict[str, str] = {}
        self._start = time.monotonic()
        self._has_begun = False
        self._had_records = False
        self._is_foreign = False  # The journal is of other settings.
        self._places: dict[str, int] = {}  # Of earlier items in the journal.
        self._unasked: dict[str, None] = {}  # Those that a single file must not lose.
        self._trusts_output: bool = args.resume
        self._written: dict[str, str] = {}  # What a single file has, by key.
        self._is_needed = False  # The output alone could not tell all of it.
        self.has_failures = False
        self.passed_over = 0
        self.from_output = 0  # For these there is no text to count errors in.

    def open(self) -> None:
        args = self._args
        if not _is_stored(args.output):
            return
        self._settings = _stamps.of_settings(args)
        folder, name = os.path.split(args.output)
        if self._is_folder:
            folder, name = args.output, self._suffix[1:]
        name = os.fsdecode(os.fsencode(name)[:240])  # A name has 255 bytes at most.
        try:
            self._journal = Journal(os.path.join(folder, f".{name}.resume"))
        except OSError as error:
            if not args.resume:
                return  # Such as one of several runs that share a folder.
            if isinstance(error, BlockingIOError):
                raise ValueError(f"another run is writing {args.output}") from None
            raise
        self._read(self._journal)
        if self._trusts_output and os.path.isfile(args.output):
            self._check_tag(args.output)
            self._written = _read_items(args.output, args.format)

    def _read(self, journal: Journal) -> None:
        args, settings = self._args, self._settings
        for place, record in journal.read():
            self._had_records = True
            if "id" in record:
                self._places[record["id"]] = place
                self._unasked[record["id"]] = None
            elif "settings" in record:
                settings = record["settings"]
                self._trusts_output = args.resume and record["trusts_output"]
                if not record["resumes"]:
                    self._unasked.clear()
        changed = {name for name, _ in settings.items() ^ self._settings.items()}
        self._is_foreign = bool(changed)
        if args.resume and changed:
            flags = [f"--{x.replace('_', '-')}" for x in sorted(changed)]
            raise ValueError(
                f"{args.output} was begun with other settings ({', '.join(flags)}); "
                + _AFRESH
            )
        if not args.resume:
            if self._places:
                count = _report.count(len(self._places), "item")
                _report.say(f"Starting afresh; --resume would pass over up to {count}.")
            self._places, self._unasked = {}, {}

    def _check_tag(self, path: str) -> None:
        # Not every file has one, and Python reads them only on Linux.
        with contextlib.suppress(OSError, AttributeError):
            if os.getxattr(path, _TAG) != _stamps.of_all(self._settings):
                raise ValueError(f"{path} was written with other settings; {_AFRESH}")

    def tag(self, path: str) -> None:
        if self._settings:
            with contextlib.suppress(OSError, AttributeError):
                os.setxattr(path, _TAG, _stamps.of_all(self._settings))

    def _stamp(self, source: Item | Recording) -> str | None:
        try:
            return _stamps.of_item(source, self._lines(source.id))
        except _report.MISTAKES:  # The item fails, and says why.
            return None

    def _own_file(self, id: str) -> str:
        return _output.own_file(self._args.output, id, self._suffix)

    def earlier(self, source: Item | Recording) -> Result | None:
        """The item's result, if an earlier run has stored all that it is to store."""
        args = self._args
        if not args.resume:
            return None
        self._unasked.pop(source.id, None)
        text = self._written.pop(_key(source.id, args.format), None)
        if args.save_emissions and not _audio.is_saved(args.save_emissions, source.id):
            return None
        if isinstance(source, Recording) and source.origin == "-":
            return None  # Nothing tells that it is the same sound.
        record: dict[str, Any] = {}
        if self._journal and source.id in self._places:
            record = self._journal.at(self._places[source.id])
            if record["text"] is None or record["stamp"] != self._stamp(source):
                return None
            text = record["text"]
        elif not self._trusts_output:
            return None
        if self._is_folder:
            text = self._read_own_file(source.id, text)
        if text is None:
            return None
        self.passed_over += 1
        self.from_output += not record
        result = Result(text, [], None, record.get("texts"))
        self._is_needed |= bool(record) and self._only_journal_tells(result)
        return result

    def _read_own_file(self, id: str, expected: str | None) -> str | None:
        """None unless it is whole. One that was corrected by hand is."""
        if not os.path.isfile(path := self._own_file(id)):
            return None
        with open(path, "rb") as file:
            data = file.read()
        self._check_tag(path)
        if expected is not None:
            whole = _output.encode(expected)
            return None if whole != data and whole.startswith(data) else expected
        is_search = "threshold" in self._args
        may_be_empty = is_search or self._args.format in ("ctm", "srt")
        is_whole = data.endswith(b"\n") or (may_be_empty and not data)
        return data.decode(errors="replace") if is_whole else None

    def _only_journal_tells(self, result: Result) -> bool:
        return bool(result.texts) or not (result.text or self._is_folder)

    def add(self, source: Item | Recording, result: Result | Failure) -> None:
        """Notes an item whose files are written. Any thread may call it."""
        if self._journal is None:
            return
        record: dict[str, Any] = {"id": source.id, "text": None}
        if isinstance(result, Result) and not result.error:
            record |= {"text": result.text, "texts": result.texts}
            record["stamp"] = self._stamp(source)
            is_needed = self._only_journal_tells(result)
        elif self._is_folder:
            is_needed = os.path.exists(self._own_file(source.id))
        else:
            is_needed = isinstance(result, Result) and result.text is not None
        with self._lock:
            self._is_needed |= is_needed
            if not self._has_begun:
                self._has_begun = True
                if self._is_foreign:
                    self._journal.clear()
                run = {"resumes": self._args.resume, "settings": self._settings}
                self._journal.add(run | {"trusts_output": self._trusts_output})
            self._journal.add(record)

    def others(self) -> Iterator[tuple[str, str]]:
        """Yields the earlier items of a single file that this run was not given."""
        if self._is_folder or self._args.format not in _LINES:
            return
        for id in self._unasked:
            assert self._journal
            self._written.pop(_key(id, self._args.format), None)
            record = self._journal.at(self._places[id])
            if record["text"] is not None:
                yield id, record["text"]
        yield from self._written.items()

    def __enter__(self) -> None:
        pass

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        """The journal stays if another --resume is likely, and would need it."""
        if self._journal is None:
            return
        args = self._args
        if error is None:
            is_needed = self._is_needed and (self.has_failures or args.resume)
            # A run that did nothing, or only some items, leaves the others' records.
            is_of_all = (self._has_begun or self.passed_over) and not self._unasked
            stays = is_needed or not is_of_all
        else:
            is_long = time.monotonic() - self._start > _BRIEF_SECONDS
            stays = args.resume or self._had_records or args.model or is_long
        self._journal.close(delete=not stays)
