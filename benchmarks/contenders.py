"""Each decoder as a call that takes a whole set through to text, on one thread.

Whatever a peer can prepare once (its model, its input's form) is left out of the call.
"""

import functools
import importlib
import pathlib
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks import data
from tensorflow_addons_like import ctc

Run = Callable[[], list[str]]

# As ctc-beam-decoder prunes, and fast-ctc-decode.
MODEL_PRUNING: dict[str, Any] = {"label_selection_margin": 5, "beam_margin": 10}
PLAIN_PRUNING: dict[str, Any] = {"label_selection_margin": 3.5, "beam_margin": 10}

_SEPARATOR = "|"


def ours(dataset: data.DataSet, decoder: ctc.Decoder, **options: Any) -> Run:
    decoder = decoder.with_options(**options)
    return lambda: [decoder.decode(item).text for item in dataset.emissions]


def _spelled(dataset: data.DataSet) -> list[str]:
    """What each label adds to the text."""
    names = {_SEPARATOR: " ", "<s>": "", "</s>": ""} if dataset.is_speech else {}
    return [names.get(label, label) for label in dataset.labels_with_empty_blank()]


def _collapse(path: Any, spelled: list[str]) -> str:
    path = np.asarray(path)
    changes = path[np.flatnonzero(np.diff(path, prepend=-1))]
    return "".join([spelled[label] for label in changes.tolist()])


def greedy(dataset: data.DataSet) -> Run:
    spelled = _spelled(dataset)
    return lambda: [_collapse(item.argmax(1), spelled) for item in dataset.emissions]


def best_path(dataset: data.DataSet, decoder: ctc.Decoder) -> list[str]:
    """`greedy` for labels of any kind, which the decoder spells. Not for timing."""
    certain = (
        np.where(np.arange(item.shape[1]) == item.argmax(1)[:, None], 0, -np.inf)
        for item in dataset.emissions
    )
    return [decoder.decode(item).text for item in certain]


def fast_ctc_decode(dataset: data.DataSet, beam: int) -> Run:
    search = importlib.import_module("fast_ctc_decode").beam_search
    dataset = dataset.with_blank_at(0)
    probabilities = [np.exp(item) for item in dataset.emissions]
    alphabet = _spelled(dataset)
    cut = min(0.03, 0.99 / len(alphabet))  # It refuses one over 1 / classes.
    return lambda: [search(item, alphabet, beam, cut)[0] for item in probabilities]


class ModelFiles:
    """A plain ARPA file, and the peers' decoders on it, which are slow to make."""

    def __init__(self, arpa: pathlib.Path, labels: list[str]) -> None:
        self.arpa = str(arpa)
        self.labels = labels  # The blank is "".
        self.words = []
        with open(arpa, encoding="utf-8") as lines:
            for line in lines:
                if line.startswith("\\2-grams"):
                    break
                if "\t" in line and not (word := line.split()[1]).startswith("<"):
                    self.words.append(word)

    @functools.cached_property
    def flashlight_parts(self) -> tuple[Any, Any, Any]:
        """The word list, the model and the spelling trie."""
        flashlight = importlib.import_module("flashlight.lib.text.decoder")
        kenlm = importlib.import_module("flashlight.lib.text.decoder.kenlm")
        dictionary = importlib.import_module("flashlight.lib.text.dictionary")
        words = dictionary.Dictionary(["<unk>", *self.words])
        model = kenlm.KenLM(self.arpa, words)
        index = {label: i for i, label in enumerate(self.labels)}
        trie = flashlight.Trie(len(index), index[_SEPARATOR])
        for number, word in enumerate(self.words, 1):
            if set(word) <= index.keys():
                _, score = model.score(model.start(False), number)
                trie.insert([index[c] for c in word + _SEPARATOR], number, score)
        trie.smear(flashlight.SmearingMode.MAX)
        return words, model, trie


@functools.cache
def pyctcdecode_decoder(
    module: str, files: ModelFiles, alpha: float, beta: float
) -> Any:
    separator = None if " " in files.labels else _SEPARATOR
    labels = [" " if label == separator else label for label in files.labels]
    return importlib.import_module(module).build_ctcdecoder(
        labels, files.arpa, files.words, alpha=alpha, beta=beta
    )


def peer_weights(dataset: data.DataSet) -> tuple[float, float]:
    """The alpha and beta that suit pyctcdecode's search best on speech."""
    return (0.5, 1.5) if "noisy" in dataset.name else (0.3, 1.0)


def pyctcdecode_like(
    module: str,
    dataset: data.DataSet,
    files: ModelFiles,
    beam: int,
    weights: tuple[float, float] | None = None,
) -> Run:
    """pyctcdecode or ctc-beam-decoder."""
    decoder = pyctcdecode_decoder(module, files, *(weights or peer_weights(dataset)))
    return lambda: [decoder.decode(item, beam_width=beam) for item in dataset.emissions]


def _flashlight_best(decoder: Any, item: Any) -> Any:
    decoder.decode_begin()
    decoder.decode_step(item.ctypes.data, *item.shape)
    decoder.decode_end()
    return decoder.get_best_hypothesis(0)


def flashlight_words(decoder: Any, words: Any, item: Any) -> str:
    numbers = _flashlight_best(decoder, item).words
    return " ".join([words.get_entry(number) for number in numbers if number >= 0])


def flashlight_lexicon_free(
    dataset: data.DataSet, beam: int, labels: int, margin: float
) -> Run:
    flashlight = importlib.import_module("flashlight.lib.text.decoder")
    options = flashlight.LexiconFreeDecoderOptions(
        beam, labels, margin, 0, 0, False, flashlight.CriterionType.CTC
    )
    decoder = flashlight.LexiconFreeDecoder(
        options, flashlight.ZeroLM(), dataset.blank, dataset.blank, []
    )
    spelled = _spelled(dataset)
    return lambda: [
        _collapse(_flashlight_best(decoder, item).tokens, spelled)
        for item in dataset.emissions
    ]


def flashlight_lexicon(dataset: data.DataSet, files: ModelFiles, beam: int) -> Run:
    flashlight = importlib.import_module("flashlight.lib.text.decoder")
    words, model, trie = files.flashlight_parts
    # Its model scores are base-10 logs.
    options = flashlight.LexiconDecoderOptions(
        beam, 10, 25, 1.0, 0, -np.inf, 0, False, flashlight.CriterionType.CTC
    )
    separator = dataset.labels.index(_SEPARATOR)
    decoder = flashlight.LexiconDecoder(
        options, trie, model, separator, dataset.blank, 0, [], False
    )
    return lambda: [
        flashlight_words(decoder, words, item) for item in dataset.emissions
    ]
