"""A vocabulary on so many pieces that a word's start cannot try them all."""

import itertools
import math

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import oracle


def strings(letters, *lengths):
    return ["".join(x) for n in lengths for x in itertools.product(letters, repeat=n)]


OPENING = ["▁" + x for x in strings("abcdefgh", 1, 2, 3)]
FOREIGN = ["▁" + x for x in strings("stuvwxyz", 3)]
FEW_LABELS = ["", *OPENING, *strings("abcdefgh", 1, 2), *FOREIGN]
LABELS = FEW_LABELS + strings("stuvwx", 4)
WORDS = strings("abcdefgh", 3) + strings("abcdefgh", 4)[::7]  # Too many to be exact.


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize("noise", [0.5, 2])
def test_noisy_pieces_give_what_the_exact_search_does(noise, dtype):
    rng = np.random.default_rng(0)
    said, too_long = WORDS[::2], [x * 100 for x in strings("abcdefgh", 3)]
    decoder = ctc.Decoder(LABELS, vocabulary=said + too_long)
    path = []
    for word in rng.choice(said, 25):
        cut = rng.integers(len(word) - 2, 4)
        path += [LABELS.index(x) for x in ("▁" + word[:cut], word[cut:], "")]
    logits = rng.normal(0, noise, (len(path), len(LABELS))).astype(dtype)
    logits[np.arange(len(path)), path] += 12
    best = decoder.decode(logits)
    exact = decoder.with_options(vocabulary=said).decode(logits)
    assert (best.text, best.score) == (exact.text, pytest.approx(exact.score, abs=0.1))
    # A stream needs nothing of a chunk once it has been fed.
    stream, chunk = decoder.stream(), np.empty_like(logits[:3])
    for chunk[:] in np.split(logits, 25):
        stream.feed(chunk)
    assert stream.finish() == best


@pytest.mark.parametrize("options", [{}, {"label_selection_size": 1}])
@pytest.mark.parametrize("rivals", [1, 40, len(FOREIGN)])
@pytest.mark.parametrize("chance", [1, 0.5, 1e-5])
def test_an_allowed_piece_is_found_under_any_number_of_others(chance, rivals, options):
    labels = ["", *reversed(LABELS[1:])]  # So that it loses ties.
    doubt = {**dict.fromkeys(FOREIGN[:rivals], 1), "▁bad": chance}
    emissions = oracle.speak(["▁cab", doubt, "▁fee"], labels)
    best = ctc.Decoder(labels, vocabulary=WORDS, **options).decode(emissions)
    assert best.text == "cab bad fee"
    assert best.score == pytest.approx(math.log(chance / (rivals + chance)), abs=0.05)


@pytest.mark.parametrize("margin", [10, math.inf])
def test_a_model_chooses_among_pieces_that_are_not_selected(margin):
    doubt = {"▁sty": 1, "▁bed": 3e-4, "▁bee": 2e-4, "▁fed": 2e-4, "▁bad": 1e-4}
    model = ctc.LanguageModel.build(["cab bad"] * 50 + ["bed", "bee"])
    options = {"lm": model, "lm_weight": 1, "beam_margin": margin}
    decoder = ctc.Decoder(LABELS, vocabulary=WORDS, **options)
    assert decoder.decode(oracle.speak(["▁cab", doubt], LABELS)).text == "cab bad"


def test_on_a_thousand_pieces_a_word_is_found_behind_likelier_dead_ends():
    model = ctc.LanguageModel.build(["bada"] * 9 + ["abch"])
    words = ["abch", "abdh", "abeh", "bada", *(x * 9 for x in strings("abcdefgh", 3))]
    doubt = {"▁abc": 1, "▁abd": 0.5, "▁abe": 0.3, "▁bad": 1e-4}
    decoder = ctc.Decoder(FEW_LABELS, vocabulary=words, lm=model)
    assert decoder.decode(oracle.speak([doubt, "a"], FEW_LABELS)).text == "bada"


@pytest.mark.parametrize(("pause", "text"), [(100, "abdf e"), (2200, "abc e")])
def test_after_the_longest_pause_the_likelier_reading_stands(pause, text):
    words = ["abc", "abdf", "e", *strings("vxyz", 5)]
    steps = [*"ab", {"c": 0.9, "d": 0.1}, *[""] * pause, {"f": 1, "": 1e-3}, *" e"]
    emissions = oracle.speak(steps)
    emissions[1::2, 1:] = emissions[6 : 6 + 2 * pause, 1:] = -np.inf
    decoder = ctc.Decoder(oracle.LETTERS, vocabulary=words)
    stream = decoder.stream()
    for chunk in np.array_split(emissions, 50):
        stream.feed(chunk)
    assert stream.finish() == decoder.decode(emissions)
    assert decoder.decode(emissions).text == text
