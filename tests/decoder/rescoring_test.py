import math

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import oracle
from tests.support.oracle import LETTERS, NO_PRUNING, speak

CAT_OR_COT = ["c", {"a": 0.6, "o": 0.4}, "t"]


def likes(word, gain=3.0):
    return lambda context, texts: [gain * text.split().count(word) for text in texts]


def recording(scorer, calls):
    def record(context, texts):
        calls.append((context, texts))
        return scorer(context, texts)

    return record


@pytest.mark.parametrize("seed", range(8))
def test_the_result_is_the_best_of_all_texts(seed):
    rng = np.random.default_rng(seed)
    labels = ["", " ", "a", "b"]
    lm = ctc.LanguageModel.build(["a b", "ab a"])
    decoder = ctc.Decoder(labels, lm=lm, hotwords={"ba": 1.0}, **NO_PRUNING)
    emissions = oracle.random_emissions(rng, 5, 4, spread=1)
    texts = decoder.decode_nbest(emissions, 1000)
    opinions = {x.text: rng.normal(-5, 3) for x in texts}
    weight, lm_weight = rng.uniform(0, 1, 2)
    scores = {
        x.text: x.score + (lm_weight - 0.6) * x.lm_score + weight * opinions[x.text]
        for x in texts
    }
    result = decoder.lattice(emissions).rescore(
        lambda context, texts: np.array([opinions[text] for text in texts]),
        weight,
        lm_weight,
        candidates=1000,
    )
    assert result.text == max(scores, key=scores.get)
    assert result.score == pytest.approx(scores[result.text], abs=1e-4)
    assert [x.text for x in result.words] == result.text.split()


@pytest.mark.parametrize("lm", [None, oracle.word_model()])
def test_a_long_input_goes_a_stretch_at_a_time(lm):
    sentence = [*"the ", *CAT_OR_COT, *" sat on the mat "]
    lattice = ctc.Decoder(LETTERS, lm=lm).lattice(speak(sentence * 40))
    calls = []
    result = lattice.rescore(recording(likes("cot", 9.0), calls))
    assert result.text == " ".join(["the cot sat on the mat"] * 40)
    assert len(calls) >= 12 and calls[0][0] == ""
    ends = [context for context, _ in calls[1:]] + [result.text]
    for (context, texts), end in zip(calls, ends, strict=True):
        assert end in [f"{context} {text}".strip() for text in texts]
        assert len(set(texts)) == len(texts) <= 20


def test_stretches_end_in_pauses():
    sentence = [*"a cat and a dog met in new york on a mat "] + [""] * 20
    calls = []
    ctc.Decoder(LETTERS).lattice(speak(sentence * 5)).rescore(
        recording(likes("a"), calls)
    )
    assert [texts for _, texts in calls] == [["".join(sentence).strip()]] * 5


def test_text_without_spaces_gets_none():
    labels = ["", *"我们喜欢北京背"]
    steps = [*"我们喜欢", {"背": 0.6, "北": 0.4}, "京"]
    lattice = ctc.Decoder(labels).lattice(speak(steps * 9, labels))
    result = lattice.rescore(lambda _, texts: [9 * x.count("北京") for x in texts])
    assert result.text == "我们喜欢北京" * 9


def test_minus_infinity_forbids_a_text_unless_it_has_no_weight():
    lattice = ctc.Decoder(LETTERS).lattice(speak(CAT_OR_COT))

    def scorer(context, texts):
        return [-math.inf if text == "cat" else -100 for text in texts]

    assert lattice.rescore(scorer).text == "cot"
    assert lattice.rescore(scorer, weight=0).text == "cat"


@pytest.mark.parametrize(
    ("scorer", "error", "message"),
    [
        (lambda _, texts: [0, math.nan], ValueError, "returned NaN for 'cot'"),
        (lambda _, texts: [math.inf, 0], ValueError, "infinity for 'cat'"),
        (lambda _, texts: [0], ValueError, "1 scores for 2 texts"),
        (lambda _, texts: None, TypeError, "one number for each text"),
        (lambda _, texts: texts, TypeError, "one number for each text"),
        (lambda _, texts: 1 / 0, ZeroDivisionError, "The scorer raised"),
        ("gpt2", TypeError, "CausalLM"),
    ],
)
def test_a_bad_scorer_gets_a_clear_error(scorer, error, message):
    lattice = ctc.Decoder(LETTERS).lattice(speak(CAT_OR_COT))
    with pytest.raises(error, match=message):
        lattice.rescore(scorer)
    assert lattice.rescore(likes("cot")).text == "cot"


@pytest.mark.parametrize(
    "option", [{"weight": math.nan}, {"lm_weight": -1}, {"candidates": 0}]
)
def test_bad_numbers(option):
    with pytest.raises(ValueError, match=f"^{min(option)} is"):
        ctc.Decoder(LETTERS).lattice(speak("a")).rescore(likes("a"), **option)


@pytest.mark.filterwarnings("ignore:weights tuned on")
@pytest.mark.parametrize("lm", [None, oracle.word_model()])
def test_tuning_finds_the_weight_and_scores_nothing_twice(lm):
    # Only a weight between 0.62 and 0.98 mends one word and spares the other.
    mended, spared = {"x": 0.65, "q": 0.35}, {"x": 0.727, "q": 0.273}
    names = [a + b for a in "bdfg" for b in "hjk"]
    emissions = [speak([*f"{x} z", mended, *"z z", spared, *"z " * 20]) for x in names]
    references = [f"{x} zqz zxz" + " z" * 19 for x in names]
    calls = []

    def scorer(context, texts):
        return [text.count("q") for text in texts]

    decoder = ctc.Decoder(LETTERS, lm=lm, lm_weight=0.0)
    tuning = ctc.tune(decoder, emissions, references, scorer=recording(scorer, calls))
    asked = [(context, text) for context, texts in calls for text in texts]
    assert len(set(asked)) == len(asked)
    assert tuning.after.words.edits > tuning.rescored.words.edits == 0
    lattice = tuning.decoder.lattice(emissions[0])
    assert lattice.rescore(scorer, **tuning.rescoring).text == references[0]
