"""`tfal decode --live`: words from a pipe of sound, as they become final."""

import argparse
import contextlib
import fcntl
import re
import sys
from collections.abc import Iterable, Iterator

from tensorflow_addons_like import ctc, huggingface
from tensorflow_addons_like.cli import _audio, _flags, _frames, _output

# Silence inside a word is shorter.
_PAUSE_SECONDS = 0.5
# The most that Linux allows any user: half a minute at 16 kHz.
_PIPE_BYTES = 1 << 20
# Each needs a whole item, or its id.
_REFUSED = (
    "refs",
    "errors",
    "nbest",
    "patterns",
    "item_hotwords",
    "alternatives",
    "rescore",
    "characters",
    "plot",
    "save_emissions",
    "id",
    "scheduler",
    "resume",
)


def add_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--live",
        action="store_true",
        help="with --model, read a pipe such as -, and print words once they are final",
    )


def _check(args: argparse.Namespace) -> None:
    if args.model is None or len(args.emissions) != 1:
        raise ValueError("--live needs --model, and one pipe of sound, such as -")
    for name in _REFUSED:
        if getattr(args, name, None):
            raise ValueError(f"--live does not go with --{name.replace('_', '-')}")
    if args.output not in (None, "-") or args.format not in (None, "text", "jsonl"):
        raise ValueError("--live prints text or jsonl, on standard output")
    if args.channels == "apart":
        raise ValueError("--live mixes the channels; give each a command of its own")


def _final_words(
    decoder: ctc.Decoder, pieces: Iterable[_frames.Emissions], frame_rate: float
) -> Iterator[tuple[list[ctc.Span], str, bool]]:
    """Yields new words, all the final text, and whether the speaker has paused."""
    stream, count, interruption = decoder.stream(), 0, None
    is_open = False  # Whether there have been words since the last pause.
    try:
        for frames in pieces:
            partial = stream.feed(frames)
            words = partial.new_words
            if has_paused := partial.silent_frames >= _PAUSE_SECONDS * frame_rate:
                partial = stream.flush()
                words = words + partial.new_words
            if words or (has_paused and is_open):
                count, is_open = count + len(words), not has_paused
                yield words, partial.stable, has_paused
    except KeyboardInterrupt as error:  # The last words are still printed.
        interruption = error
    whole = stream.finish()
    yield whole.words[count:], whole.text, True
    if interruption:
        raise interruption


class _Records:
    """Writes words as JSON Lines. A word's times depend on both its neighbours."""

    def __init__(self, id: str, frame_rate: float) -> None:
        self._id, self._frame_rate = id, frame_rate
        self._words: list[ctc.Span] = []
        self._written = 0  # Of those words.

    def add(self, words: list[ctc.Span], has_paused: bool) -> str:
        """The last word waits for the next, or for a pause."""
        row = self._words + words
        text = ctc.io.format_hits(
            row, "jsonl", id=self._id, frame_rate=self._frame_rate
        )
        ready = len(row) if has_paused else len(row) - 1
        lines = text.split("\n")[self._written : ready]
        self._words, self._written = row[max(ready - 1, 0) :], min(ready, 1)
        return "".join(f"{line}\n" for line in lines)


def run(args: argparse.Namespace) -> int:
    _check(args)
    (path,) = args.emissions
    if path == "-":
        # A recorder drops sound if the pipe fills while the model loads or runs.
        with contextlib.suppress(AttributeError, OSError):
            fcntl.fcntl(sys.stdin, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    decoder = _flags.make_decoder(args)
    decoder.stream()  # Some decoders refuse, and that need not wait for the model.
    try:
        huggingface.AcousticModel.check(path)
    except ImportError as error:
        raise ValueError(str(error)) from None
    model = _audio.model(args)
    pieces = model.follow(path, listen="all" if args.keep_silence else "speech")
    shown, is_new_line = 0, True
    records = _Records(path, args.frame_rate or model.frame_rate)
    for words, text, has_paused in _final_words(decoder, pieces, model.frame_rate):
        if args.format == "jsonl":
            news = records.add(words, has_paused)
        else:
            news = text[shown:].strip() if is_new_line else text[shown:].rstrip()
            news = re.sub(r"[\0-\x1f\x7f-\x9f]", "\ufffd", news)
            news += "\n" * (has_paused and bool(news or not is_new_line))
            shown, is_new_line = len(text.rstrip()), has_paused
        _output.print_text(news)
        sys.stdout.flush()
    return 0
