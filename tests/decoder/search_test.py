"""The search with no model: sums, pruning, times and confidences."""

import itertools
import math

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import oracle
from tests.support.oracle import NO_PRUNING
from tests.support.reference_search import prefix_search

# Labels, the blank's index, and what each label adds to the text.
SCHEMES = {
    "separator": (["a", "", "b", "|"], 1, ["a", "", "b", " "]),
    "sentencepiece": (["▁a", "b", "▁", "ab", ""], 4, [" a", "b", " ", "ab", ""]),
    "wordpiece": (["[PAD]", "a", "##b", "ab"], 0, ["", " a", "b", " ab"]),
    "byte-level": (["", "Ġa", "b", "Ġ"], 0, ["", " a", "b", " "]),
    "no boundary": (["港", "口", "港口", ""], 3, ["港", "口", "港口", ""]),
    "marks": (["<pad>", "<s>", "a", " "], 0, ["", "", "a", " "]),
}


def chances(hypotheses):
    return {h.text: math.exp(h.score) for h in hypotheses}


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("seed", range(8))
def test_unpruned_search_sums_every_alignment(scheme, seed):
    labels, blank, spellings = SCHEMES[scheme]
    rng = np.random.default_rng(seed)
    emissions = oracle.random_emissions(rng, rng.integers(1, 6), len(labels))
    if seed % 2:
        emissions[rng.integers(len(emissions)), rng.integers(len(labels))] = -np.inf
    expected = oracle.text_scores(emissions, blank, oracle.speller(spellings))
    decoder = ctc.Decoder(labels, **NO_PRUNING)

    found = decoder.decode_nbest(emissions, 100_000)

    assert len(found) == len(expected)
    assert {h.text: h.score for h in found} == pytest.approx(expected, abs=1e-4)
    assert [h.score for h in found] == sorted((h.score for h in found), reverse=True)
    assert decoder.decode(emissions) == found[0]


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("seed", range(4))
def test_times_and_confidences_come_from_the_best_alignment(scheme, seed):
    labels, blank, spellings = SCHEMES[scheme]
    emissions = oracle.random_emissions(np.random.default_rng(seed), 5, len(labels))
    paths = oracle.alignments(emissions, blank, oracle.speller(spellings))

    for found in ctc.Decoder(labels, **NO_PRUNING).decode_nbest(emissions, 20):
        expected = []
        runs = itertools.groupby(enumerate(max(paths[found.text])[1]), lambda x: x[1])
        for label, run in runs:
            frames = [frame for frame, _ in run]
            if label != blank:
                peak = pytest.approx(np.exp(emissions[frames, label].max()), rel=1e-4)
                expected.append((labels[label], frames[0], frames[-1] + 1, peak, True))
        assert found.tokens == expected
        assert [labels[i] for i in found.labels] == [t.text for t in found.tokens]


@pytest.mark.parametrize("seed", range(30))
def test_a_narrow_beam_is_the_textbook_search(seed):
    rng = np.random.default_rng(seed)
    labels = list("abcdefgh"[: rng.integers(2, 9)])
    blank, width = int(rng.integers(len(labels))), int(rng.choice([1, 2, 5, 40]))
    emissions = oracle.random_emissions(rng, 25 if seed % 5 else 250, len(labels))
    decoder = ctc.Decoder(labels, blank=blank, **NO_PRUNING | {"beam_width": width})

    found = {tuple(h.labels): h.score for h in decoder.decode_nbest(emissions, width)}

    assert found == pytest.approx(prefix_search(emissions, blank, width), 1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_on_a_long_input_the_defaults_do_as_well_as_the_textbook_search(seed):
    rng = np.random.default_rng(seed)
    emissions = oracle.mumble(rng, sentences=12, noise=2)
    bonus = 0.5 * (seed % 2)
    spell = oracle.speller(oracle.LETTERS)
    space = oracle.LETTERS.index(" ")

    def bias(labels):
        return bonus * labels.count(space)

    found = prefix_search(emissions, 0, 4, bias)
    expected = max(x + bonus * len(spell(k).split()) for k, x in found.items())
    result = ctc.Decoder(oracle.LETTERS, word_bonus=bonus).decode(emissions)
    assert len(emissions) > 600
    # Labels that are not selected take a little mass with them.
    assert result.score > expected - 0.002 * len(emissions)


@pytest.mark.parametrize(("size", "margin"), [(1, -1), (2, -1), (0, 1.5), (2, 2.5)])
@pytest.mark.parametrize("seed", range(5))
def test_a_label_that_is_not_selected_has_probability_zero(size, margin, seed):
    labels = ["", *"abcd"]
    emissions = oracle.random_emissions(np.random.default_rng(seed), 5, len(labels))
    selected = emissions.copy()
    for frame in selected:
        letters = frame[1:]
        if margin >= 0:
            letters[letters < frame.max() - margin] = -np.inf
        if size:
            letters[np.argsort(-letters)[size:]] = -np.inf
    kept_mass = np.logaddexp.reduce(selected, axis=1).sum()
    expected = oracle.text_scores(selected, 0, oracle.speller(labels))
    decoder = ctc.Decoder(labels, **NO_PRUNING).with_options(
        label_selection_size=size, label_selection_margin=margin
    )

    found = {h.text: h.score - kept_mass for h in decoder.decode_nbest(emissions, 9999)}

    assert found == pytest.approx(expected, abs=1e-4)


def test_the_beam_margin_drops_what_is_far_behind():
    decoder = ctc.Decoder(["a", "b", ""], **NO_PRUNING | {"beam_margin": math.log(5)})
    found = decoder.decode_nbest([[0.7, 0.1, 0.2]], 3)
    assert chances(found) == pytest.approx({"a": 0.7, "": 0.2}, 1e-5)


@pytest.mark.parametrize("lm", [None, ctc.LanguageModel.build(["a ab", "b aa"])])
def test_a_beam_margin_of_zero_keeps_the_best_whatever_the_rounding(lm):
    rng = np.random.default_rng(0)
    decoder = ctc.Decoder(["", "a", "b", " "], lm=lm, beam_margin=0)
    narrowest = decoder.with_options(beam_width=1)
    for _ in range(100):
        logits = rng.normal(0, 3, (200, 4)).astype(np.float32)
        assert decoder.decode(logits) == narrowest.decode(logits)


def test_the_likeliest_text_beats_the_likeliest_path():
    best = ctc.Decoder(["a", ""]).decode([[0.4, 0.6], [0.4, 0.6]])
    assert chances([best]) == pytest.approx({"a": 0.64}, 1e-5)


def test_a_repeat_needs_a_blank_between():
    decoder = ctc.Decoder(["a", ""], **NO_PRUNING)
    found = decoder.decode_nbest([[0.8, 0.2], [0.4, 0.6], [0.8, 0.2]], 5)
    assert chances(found) == pytest.approx({"a": 0.592, "aa": 0.384, "": 0.024}, 1e-5)
    assert decoder.decode(np.eye(2)[[0, 0, 1, 0, 0]]).text == "aa"


def test_a_prefix_is_extended_even_as_it_leaves_the_beam():
    decoder = ctc.Decoder(["a", "b", ""], **NO_PRUNING | {"beam_width": 2})
    found = decoder.decode_nbest([[0.05, 0.2, 0.75], [0.85, 0.05, 0.1]], 2)
    assert chances(found) == pytest.approx({"a": 0.6375, "ba": 0.17}, 1e-5)


def test_nbest_returns_only_the_texts_that_exist():
    assert len(ctc.Decoder(["a", ""]).decode_nbest(np.zeros((2, 2)), 3)) == 2


def test_the_blanks_place_changes_nothing():
    emissions = oracle.mumble(np.random.default_rng(0))
    expected = ctc.Decoder(oracle.LETTERS).decode(emissions)
    for shift in (9, -1):
        labels = np.roll(oracle.LETTERS, shift).tolist()
        found = ctc.Decoder(labels).decode(np.roll(emissions, shift, axis=1))
        assert (found.text, found.score) == (
            expected.text,
            pytest.approx(expected.score, 1e-5),
        )


def test_logits_far_from_zero_or_far_apart_decode():
    logits = np.random.default_rng(0).integers(-8, 8, (40, 4)).astype(np.float32)
    logits += np.float32([0, 0.25, 0.5, 0.75])
    decoder = ctc.Decoder(["", *"abc"])
    assert decoder.decode(logits + 1000) == decoder.decode(logits)
    steep = decoder.decode(logits * 4000)
    assert tuple(steep.labels) == oracle.collapse(logits.argmax(1), 0)
    assert steep.score == pytest.approx(0, abs=1e-6)


def test_a_long_input_does_not_underflow():
    emissions = oracle.speak([{"a": 0.6, "b": 0.4}, " "] * 20_000)
    best = ctc.Decoder(oracle.LETTERS).decode(emissions)
    assert best.text.split() == ["a"] * 20_000
    assert best.score == pytest.approx(20_000 * math.log(0.6), 1e-3)
    assert best.words[-1][1:3] == (len(emissions) - 4, len(emissions) - 3)


def test_a_words_confidence_is_the_product_of_its_tokens():
    emissions = oracle.speak([{"h": 0.9, "x": 0.1}, {"i": 0.7, "y": 0.3}, " ", "a"])
    assert ctc.Decoder(oracle.LETTERS).decode(emissions).words == [
        ("hi", 0, 3, pytest.approx(0.63, 1e-4), True),
        ("a", 6, 7, pytest.approx(1, 1e-4), True),
    ]
