"""At the default options, a prefix is not dropped before it has gathered its mass."""

import math

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import oracle

# Labels, what each adds to the text, and the most frames that enumeration affords.
SCHEMES = {
    "one letter": (["", "a"], ["", "a"], 10),
    "two letters": (["", "a", "b"], ["", "a", "b"], 6),
    "duplicates": (["", "a", "a", "b", "|"], ["", "a", "a", "b", " "], 4),
    "pieces": (["", "▁a", "▁ab", "b", "▁b"], ["", " a", " ab", "b", " b"], 4),
}


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("with_model", [False, True])
def test_a_wide_beam_finds_the_likeliest_text_of_flat_input(scheme, with_model):
    labels, spellings, most_frames = SCHEMES[scheme]
    # The vocabulary keeps out unknown words, whose price the model does not tell.
    words = ["a", "b", "ab", "aa", "ba", "bb", "aaa", "aaaa"]
    model = ctc.LanguageModel.build(["a b ab", "aa a", "b ba bb", "aaa aaaa"], 2)
    options = {"lm": model, "vocabulary": words} if with_model else {}
    if with_model and scheme.endswith(("letter", "letters")):
        options = {"lm": ctc.LanguageModel.build(words, 2, unit="label")}
        options["lm_unit"] = "label"
    decoder = ctc.Decoder(labels, beam_width=500, **options)

    def bias(text):
        if "lm_unit" in options:
            return 0.6 * options["lm"].score(text, unit="label") + 0.3 * len(text)
        if with_model and not set(words).issuperset(text.split()):
            return -math.inf
        return with_model * (0.6 * model.score(text) + 0.3 * len(text.split()))

    rng = np.random.default_rng(0)
    wrong = 0
    for _ in range(200):
        frames = rng.integers(most_frames - 1, most_frames + 1)
        emissions = oracle.random_emissions(
            rng, frames, len(labels), rng.random() + 0.3
        )
        scores = oracle.text_scores(emissions, 0, oracle.speller(spellings))
        best = max(scores, key=lambda text: scores[text] + bias(text))
        wrong += decoder.decode(emissions).text != best
    assert wrong <= 2


@pytest.mark.parametrize("beam_width", [2, 3, 32, 1000])
def test_a_repeat_that_is_spread_over_frames(beam_width):
    frames = [[0, 1], [1, 0], *[[0.6, 0.4]] * 3]
    best = ctc.Decoder(["", "A"], beam_width=beam_width).decode(frames)
    assert (best.text, math.exp(best.score)) == ("AA", pytest.approx(0.688, 1e-4))


def test_two_labels_for_one_letter_add_up():
    frames = np.eye(5)[[0, 0, 4, 0, 3]]
    frames[0] = [0, 0.3, 0.3, 0.4, 0]
    best = ctc.Decoder(["", "a", "a", "b", " "]).decode(frames)
    assert (best.text, math.exp(best.score)) == ("a b", pytest.approx(0.6, 1e-4))


def test_two_spellings_in_pieces_add_up():
    labels = ["", "▁a", "▁ab", "▁c", "b", "▁d"]
    steps = [{"▁a": 0.3, "▁ab": 0.3, "▁c": 0.4}, {"b": 0.5, "": 0.5}, "▁d"]
    assert ctc.Decoder(labels).decode(oracle.speak(steps, labels)).text == "ab d"


def test_blurred_spikes_come_out_far_better_than_greedily():
    rng = np.random.default_rng(0)
    bases = rng.integers(1, 5, 1500)
    centres = np.cumsum(rng.integers(3, 7, len(bases)))
    frames = np.zeros((centres[-1] + 4, 5))
    spike = np.exp(-(np.arange(-2, 3) ** 2) / (2 * 0.7**2))
    for base, centre in zip(bases, centres, strict=True):
        frames[centre - 2 : centre + 3, base] += 1.1 * spike / spike.sum()
    frames[:, 0] = np.maximum(1 - frames.sum(axis=1), 0.02)
    logits = np.log(frames + 0.01) + rng.normal(0, 0.3, frames.shape)

    def error_rate(labels):
        truth, text = ("".join("-ACGT"[x] for x in xs) for xs in (bases, labels))
        return ctc.error_rates([truth], [text]).characters.rate

    assert error_rate(oracle.collapse(logits.argmax(axis=1), 0)) > 0.08
    assert error_rate(ctc.Decoder(["", *"ACGT"]).decode(logits).labels) < 0.03


def test_a_full_beam_still_scores_the_best_label():
    steps = [{"a": 0.6, "b": 0.4}, *" ca", {"": 0.55, "t": 0.45}, "s"]
    decoder = ctc.Decoder(oracle.LETTERS, beam_width=1, hotwords={"cats": 10})
    assert decoder.decode(oracle.speak(steps, oracle.LETTERS)).text == "a cats"


@pytest.mark.parametrize("labels", [["", "a", "b", " "], ["", "▁a", "b", "▁ab"]])
def test_certain_frames_give_what_weighing_every_class_does(labels):
    rng = np.random.default_rng(0)
    model = ctc.LanguageModel.build(["a ab", "ab b a", "aa"])
    decoder = ctc.Decoder(labels, lm=model)
    whole = decoder.with_options(label_selection_margin=-1)
    for _ in range(200):
        emissions = np.full((10, len(labels)), -12.0)
        emissions[np.arange(10), rng.integers(0, len(labels), 10)] = 0
        emissions[rng.integers(0, 10, 2)] = rng.normal(-3, 1, (2, len(labels)))
        result, expected = decoder.decode(emissions), whole.decode(emissions)
        assert (result.text, result.tokens) == (expected.text, expected.tokens)
        assert result.score == pytest.approx(expected.score, abs=0.01)


@pytest.mark.parametrize("blank, margin", [(-1, 1), (-6.5, 7), (-9, -1)])
def test_a_hotword_may_strike_out_a_label_within_the_margin(blank, margin):
    emissions = np.array([[-30, 0, -30, -30], [blank, -30, 0, -30]], np.float32)
    decoder = ctc.Decoder(["", "a", "b", " "], label_selection_margin=margin)
    assert decoder.decode(emissions).text == "ab"
    assert decoder.decode(emissions, hotwords={"a": 12}).text == "a"
