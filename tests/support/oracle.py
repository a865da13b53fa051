"""Slow, obvious decoders, and ways to make emissions."""

import collections
import itertools
import math

import numpy as np

from tensorflow_addons_like import ctc

NO_PRUNING = {
    "beam_width": 20_000,
    "beam_margin": -1,
    "label_selection_size": 0,
    "label_selection_margin": -1,
}
LETTERS = ["", *" abcdefghijklmnopqrstuvwxyz"]
SENTENCES = [
    "the cat sat on the mat",
    "the dog sat on the log",
    "a cat and a dog met in new york",
    "the car is in the cart",
    "it is a new car",
]


def word_model():
    return ctc.LanguageModel.build(SENTENCES)


def log_softmax(logits):
    logits = np.asarray(logits, np.float64)
    return logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)


def random_emissions(rng, frames, classes, spread=2.0):
    return log_softmax(rng.normal(0, spread, (frames, classes))).astype(np.float32)


def speak(steps, labels=LETTERS, blank=0):
    """Two frames a step: a label, or a mapping of label to probability; then blank."""
    frames = np.full((2 * len(steps), len(labels)), 1e-7)
    frames[1::2, blank] = 1
    for frame, step in zip(frames[::2], steps, strict=True):
        for label, chance in ({step: 1} if isinstance(step, str) else step).items():
            frame[labels.index(label)] = chance
    return log_softmax(np.log(frames)).astype(np.float32)


def mumble(rng, sentences=3, noise=2.5):
    """Some of SENTENCES over LETTERS, unclear enough to keep a beam busy."""
    text = " ".join(rng.choice(SENTENCES, sentences))
    path = []
    for letter in text:
        path += [LETTERS.index(letter)] * rng.integers(1, 3) + [0] * rng.integers(3)
    logits = rng.normal(0, noise, (len(path), len(LETTERS)))
    logits[np.arange(len(path)), path] += 9
    return log_softmax(logits).astype(np.float32)


def collapse(path, blank):
    return tuple(label for label, _ in itertools.groupby(path) if label != blank)


def alignments(emissions, blank, spell):
    """For each text, every one of its paths with its log probability."""
    scores = log_softmax(emissions).tolist()
    found = collections.defaultdict(list)
    for path in itertools.product(range(emissions.shape[1]), repeat=len(scores)):
        score = sum(frame[label] for frame, label in zip(scores, path, strict=True))
        if score > -math.inf:
            found[spell(collapse(path, blank))].append((score, path))
    return found


def text_scores(emissions, blank, spell):
    return {
        text: np.logaddexp.reduce([score for score, _ in paths])
        for text, paths in alignments(emissions, blank, spell).items()
    }


def speller(spellings):
    """Joins the labels' spellings, in which a space is a word break."""
    return lambda labels: " ".join("".join(spellings[i] for i in labels).split())


def occurrences(text, phrase):
    words, wanted = text.split(), phrase.split()
    return sum(words[i : i + len(wanted)] == wanted for i in range(len(words)))
