"""Made-up emissions for the aligner's tests."""

import string

import numpy as np

LETTERS = ["", " ", "'", *string.ascii_lowercase]


def log_softmax(logits):
    return logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)


def speak(said, labels=LETTERS, noise=0.0, seed=0):
    """Gives label i frame 2i, and a blank the next. "_" is a silence."""
    path = np.zeros(2 * len(said), int)
    path[::2] = [0 if label == "_" else labels.index(label) for label in said]
    logits = np.random.default_rng(seed).normal(0, noise, (len(path), len(labels)))
    logits[np.arange(len(path)), path] += 10
    return log_softmax(logits).astype(np.float32)


def times(result):
    return [(word.text, word.start, word.end) for word in result.words]


def random_words(count, seed):
    rng = np.random.default_rng(seed)
    return ["".join(rng.choice(LETTERS[3:], rng.integers(2, 8))) for _ in range(count)]


def starts(words, first=0):
    return [2 * (first + len(" ".join([*words[:i], ""]))) for i in range(len(words))]


# Each scheme's labels, with what they spell.
SCHEMES = {
    "separator": {"": "", "|": " ", "a": "a", "b": "b"},
    "blank last": {"a": "a", "b": "b", " ": " ", "": ""},
    "long labels": {"": "", "|": " ", "a": "a", "aa": "aa"},
    "sentencepiece": {"": "", "▁": " ", "▁a": " a", "a": "a", "ab": "ab", "b": "b"},
    "marker last": {"": "", "▁": " ", "a▁": "a ", "a": "a", "b": "b"},
    "wordpiece": {"": "", "a": " a", "##a": "a", "##b": "b", "ab": " ab"},
    "byte level": {"": "", "Ġa": " a", "a": "a", "Ġ": " ", "ab": "ab"},
    "no boundary": {"": "", "a": "a", "b": "b", "ab": "ab"},
}
