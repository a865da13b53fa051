"""A small decoder and clear-cut inputs, for checks that span the hosts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tensorflow_addons_like import ctc

LABELS = ["<blank>", "|", *"abcdefghijklmnopqrstuvwxyzé"]

_SENTENCES = ["the boat sails", "the boat is red", "a boat sails", "the café is open"]


def model() -> ctc.LanguageModel:
    return ctc.LanguageModel.build(_SENTENCES * 3, order=2)


def decoder(**options: Any) -> ctc.Decoder:
    """Spells out every option, so that a change of the defaults changes nothing."""
    fixed: dict[str, Any] = {
        "lm": model(),
        "lm_weight": 0.5,
        "word_bonus": 1.0,
        "unknown_penalty": 0.0,
        "hotword_weight": 20.0,
        "beam_width": 16,
        "beam_margin": 20.0,
        "label_selection_size": 8,
        "label_selection_margin": 7.0,
    }
    return ctc.Decoder(LABELS, **(fixed | options))


def speak(text: str) -> NDArray[np.float32]:
    """Returns logits with two frames a character: its label, and then a blank.

    A question mark is a frame in doubt: `c`, or a little less likely `b`.
    """
    logits = np.full((2 * len(text), len(LABELS)), -12, np.float32)
    logits[1::2, 0] = 0
    for frame, character in zip(logits[::2], text.replace(" ", "|"), strict=True):
        if character == "?":
            frame[[LABELS.index("c"), LABELS.index("b")]] = 0, -0.25
        else:
            frame[LABELS.index(character)] = 0
    return logits


def batch(texts: Sequence[str]) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """Returns `speak` of each text, padded with blank frames, and the lengths."""
    lengths = np.array([2 * len(text) for text in texts], np.int32)
    logits = np.full(
        (len(texts), max(lengths, default=0), len(LABELS)), -12, np.float32
    )
    logits[:, :, 0] = 0
    for row, text in zip(logits, texts, strict=True):
        row[: 2 * len(text)] = speak(text)
    return logits, lengths
