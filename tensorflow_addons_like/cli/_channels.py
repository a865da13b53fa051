"""An item's channels, each of which is searched apart, and what comes of that."""

import argparse
import itertools
import json
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tensorflow_addons_like import ctc
from tensorflow_addons_like.cli import _frames

# An item of more frames is converted a part at a time.
_BLOCK_FRAMES = 4096
# A shorter gap between two speakers' labels may lie within a word that is talked over.
_PAUSE_SECONDS = 0.2


def emissions(item: ctc.io.Item) -> dict[int, Any]:
    """By the channel's index."""
    arrays = item.emissions if len(item.channels) > 1 else [item.emissions]
    return dict(zip(item.channels, arrays, strict=True))


class Part(NamedTuple):
    """What a search made of one channel."""

    best: ctc.Hypothesis
    nbest: list[ctc.Hypothesis] | None = None
    alternatives: list[list[ctc.Span]] | None = None


class Outcome(NamedTuple):
    parts: dict[int, Part]
    error: str | None = None  # Fails the item, though its result is written.
    texts: dict[str, str] | None = None  # For the error rates, by the table's row.

    @property
    def spans(self) -> dict[int, list[ctc.Span]]:
        return {channel: x.best.words for channel, x in self.parts.items()}

    @property
    def alternatives(self) -> dict[int, list[list[ctc.Span]]] | None:
        parts = self.parts.items()
        found = {n: x.alternatives for n, x in parts if x.alternatives is not None}
        return found or None

    def failed(self, error: str) -> "Outcome":
        return self._replace(error=error)

    def with_texts(self, texts: dict[str, str]) -> "Outcome":
        return self._replace(texts=texts)

    def format(self, args: argparse.Namespace, item: ctc.io.Item) -> str:
        return ctc.io.format_result(
            {channel: x.nbest or x.best for channel, x in self.parts.items()},
            args.format,
            id=item.id,
            frame_rate=item.frame_rate,
            alternatives=self.alternatives,
            characters=args.characters,
        )


class Hits(NamedTuple):
    """The outcome of a search for phrases."""

    spans: dict[int, list[ctc.Span]]
    error: None = None
    alternatives: None = None
    texts: None = None

    def format(self, args: argparse.Namespace, item: ctc.io.Item) -> str:
        return ctc.io.format_hits(
            self.spans, args.format, id=item.id, frame_rate=item.frame_rate
        )


def search(item: ctc.io.Item, one: Callable[[Any], Part]) -> Outcome:
    return Outcome({channel: one(x) for channel, x in emissions(item).items()})


def _mono(item: ctc.io.Item, frames: Any) -> ctc.io.Item:
    return ctc.io.Item(item.id, frames, item.origin, item.progress, item.frame_rate)


def _separator(frame: NDArray[Any], decoder: ctc.Decoder) -> list[NDArray[Any]]:
    """A frame whose best class parts words. A swap keeps the emissions' scale."""
    if (boundary := decoder.options["word_boundary"]) not in decoder.labels:
        return []
    frame, pair = frame.copy(), [int(frame.argmax()), decoder.labels.index(boundary)]
    frame[pair] = frame[pair[::-1]]
    return [frame[None]]


def in_turns(
    item: ctc.io.Item, outcome: Outcome, decoder: ctc.Decoder
) -> tuple[ctc.io.Item, str]:
    """Returns an item with one turn's frames after another, and the outcome's text.

    That is what a reference with the turns in the order of time is compared with.
    """
    results = {channel: x.best for channel, x in outcome.parts.items()}
    if len(results) == 1:
        return item, results[item.channels[0]].text
    line = ctc.io.format_result(results, "jsonl", frame_rate=item.frame_rate)
    record = json.loads(line)
    arrays, done = emissions(item), dict.fromkeys(results, 0)
    starts, pieces = dict.fromkeys(results, 0), []
    for channel, turn in itertools.groupby(record["words"], lambda x: x["channel"]):
        done[channel] += len(list(turn))
        words, at, array = results[channel].words, done[channel], arrays[channel]
        is_last = at == len(words)
        end = len(array) if is_last else (words[at - 1].end + words[at].start) // 2
        pieces += [array[starts[channel] : end], *_separator(array[end - 1], decoder)]
        starts[channel] = end
    pieces += [arrays[channel] for channel, x in results.items() if not x.words]
    return _mono(item, np.concatenate(pieces)), record["text"]


def merged(item: ctc.io.Item, decoder: ctc.Decoder) -> ctc.io.Item:
    """Mixes saved channels: each frame is that of the one least likely to be blank."""
    if len(item.channels) == 1:
        return _mono(item, item.emissions)
    options, classes = decoder.options, len(decoder.labels)
    frames = item.emissions[0].copy()
    if frames.shape[1] != classes:  # The decoder will say so.
        return _mono(item, frames)
    speakers = np.zeros(len(frames), int)
    for start in range(0, len(frames), _BLOCK_FRAMES):
        block = slice(start, start + _BLOCK_FRAMES)
        spreads = (
            _frames.probabilities(x, block, classes, options["input_type"])
            for x in item.emissions
        )
        speakers[block] = np.argmin([x[:, options["blank"]] for x in spreads], axis=0)
        for i, array in enumerate(item.emissions):
            frames[block][speakers[block] == i] = array[block][speakers[block] == i]
    # A speaker's last word need not be followed by a separator.
    said = np.flatnonzero(frames.argmax(axis=1) != options["blank"])
    is_pause = np.diff(said) > max(1, _PAUSE_SECONDS * (item.frame_rate or 0))
    for at in said[:-1][is_pause & (np.diff(speakers[said]) != 0)] + 1:
        for separator in _separator(frames[at], decoder):
            frames[at] = separator
    return _mono(item, frames)
