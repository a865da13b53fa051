from unittest.mock import ANY

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc.tuning import _weight_search

pytestmark = pytest.mark.filterwarnings("ignore:weights tuned on")

LABELS = ["", *" actu"]
IDS = "abcdefghi"


def say(text, labels=LABELS):
    classes = [x for label in text for x in (labels.index(label), 0)]
    return 9 * np.eye(len(labels))[classes] - 9


# Each "cat" sounds like "cut", and only a heavy model mends that.
EMISSIONS = np.logaddexp(say("a cut"), say("a cat") - 2)
DECODER = ctc.Decoder(
    LABELS, lm=ctc.LanguageModel.build(["a cat"] * 20 + ["a cut"] * 2)
)


@pytest.mark.parametrize("batch", [[EMISSIONS] * 9, np.stack([EMISSIONS] * 9)])
def test_finds_a_better_decoder(batch):
    tuning = ctc.tune(DECODER, batch, ["A cat."] * 9)
    assert (tuning.before.words.rate, tuning.after.words.rate) == (0.5, 0)
    assert (tuning.metric, len(tuning.held_out)) == ("word", 3)
    assert tuning.decoder.decode(EMISSIONS).text == "a cat"
    assert tuning.decoder.options == DECODER.options | tuning.weights | {"lm": ANY}
    assert (tuning.grid[0, 0], tuning.grid[1.5, 0]) == (0.5, 0)


def test_held_out_items_do_not_steer_it():
    emissions, texts = dict.fromkeys(IDS, EMISSIONS), dict.fromkeys(IDS, "a cat")
    first = ctc.tune(DECODER, emissions, texts)
    texts |= dict.fromkeys(first.held_out, "a cut " * 9)
    with pytest.warns(UserWarning, match="do worse on the held-out items"):
        second = ctc.tune(DECODER, dict(reversed(emissions.items())), texts)
    assert (second.weights, second.held_out) == (first.weights, first.held_out)


@pytest.mark.parametrize("place", range(3))
def test_finds_a_mixtures_shares(place):
    models = [ctc.LanguageModel.build(["a cut"] * 20)] * 2
    models.insert(place, ctc.LanguageModel.build(["a cat"] * 20))
    decoder = DECODER.with_options(lm=ctc.LanguageModel.mix(models))
    tuning = ctc.tune(decoder, [EMISSIONS] * 9, ["a cat"] * 9)
    assert (tuning.before.words.rate, tuning.after.words.rate) == (0.5, 0)
    mixture = tuning.decoder.options["lm"]
    assert mixture.shares == tuning.weights["lm"].shares and mixture.shares[place] > 0.5


def test_unspaced_text_is_tuned_by_its_characters():
    labels = ["", "港", "口"]
    decoder = ctc.Decoder(labels, lm=ctc.LanguageModel.build(["港 口"]))
    tuning = ctc.tune(decoder, [say("港口", labels)] * 3, ["港口"] * 3)
    assert (tuning.metric, tuning.after.characters.length) == ("character", 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((ctc.Decoder(LABELS), [EMISSIONS] * 2, ["a"] * 2), "pass lm=MODEL"),
        ((DECODER, [EMISSIONS], ["a"]), "two good items"),
        ((DECODER, [EMISSIONS] * 2, ["a"]), "1 references for 2 emissions"),
        ((DECODER, [EMISSIONS] * 2, ["", "."]), "references to tune on are empty"),
        ((DECODER, {"x": EMISSIONS.T}, {"x": "a"}), "item 'x': .*swapped"),
    ],
)
def test_mistakes(arguments, message):
    with pytest.raises(ValueError, match=message):
        ctc.tune(*arguments)


@pytest.mark.parametrize("goal", [(0.52, 1.3, -3), (1.9, 5.5, 0), (0, -1, 6)])
def test_the_search_finds_the_bottom_of_a_bowl(goal):
    def measure(weights):
        distances = (np.array(list(weights.values())) - goal) * [10, 2, 0.3]
        return round(1000 * distances @ distances), 0

    start = {"lm_weight": 0.45, "word_bonus": 0.6, "unknown_penalty": 0.0}
    best = _weight_search.WeightSearch(start, measure).run(lambda share: None)
    assert list(best.values()) == pytest.approx(goal, abs=0.08)
    flat = _weight_search.WeightSearch(start, lambda weights: (0, 0))
    assert flat.run(lambda share: None) == start


@pytest.mark.parametrize(("start", "best"), [(5.0, "auto"), ("auto", 9.0)])
def test_both_kinds_of_hotword_weight_are_tried(start, best):
    def measure(weights):
        weight = weights["hotword_weight"]
        return (weight != best) + (
            "auto" not in (weight, best) and abs(weight - 9) / 10
        ), 0

    weights = {"lm_weight": 0.45, "word_bonus": 0.6, "hotword_weight": start}
    found = _weight_search.WeightSearch(weights, measure).run(lambda share: None)
    assert found == weights | {"hotword_weight": best}
