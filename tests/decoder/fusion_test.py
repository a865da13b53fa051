"""The language model, the vocabulary and hotwords in the search."""

import math

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import oracle
from tests.support.oracle import LETTERS, NO_PRUNING, speak

# Labels, and what each adds to the text.
SCHEMES = {
    "separator": (["", "a", "b", "|"], ["", "a", "b", " "]),
    "sentencepiece": (["", "▁a", "b", "▁b", "▁"], ["", " a", "b", " b", " "]),
    "wordpiece": (["", "a", "##b", "b", "##a"], ["", " a", "b", " b", "a"]),
}
CORPUS = ["a b ab", "ab a", "b b a ba", "a ab b"]
KNOWN = {"a", "b", "ab", "ba"}
HOTWORDS = {"a": 0.5, "a b": 2.0, "b a b": -1.0, "ab": 1.25, "b b": 3.0}


@pytest.fixture(scope="module")
def lm():
    return oracle.word_model()


def small_case(scheme, seed):
    labels, spellings = SCHEMES[scheme]
    emissions = oracle.random_emissions(np.random.default_rng(seed), 5, len(labels))
    return (
        labels,
        emissions,
        oracle.text_scores(emissions, 0, oracle.speller(spellings)),
    )


def hotword_score(text):
    return sum(w * oracle.occurrences(text, phrase) for phrase, w in HOTWORDS.items())


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("with_model", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_every_part_of_every_texts_score(scheme, with_model, seed):
    labels, emissions, acoustic = small_case(scheme, seed)
    model = ctc.LanguageModel.build(CORPUS) if with_model else None
    fixed = dict(list(HOTWORDS.items())[:seed])
    decoder = ctc.Decoder(
        labels, lm=model, lm_weight=0.7, word_bonus=0.3, hotwords=fixed, **NO_PRUNING
    )
    per_call = dict(list(HOTWORDS.items())[seed:])

    found = decoder.decode_nbest(emissions, 100_000, hotwords=per_call)

    assert len(found) == len(acoustic)
    assert {h.text: h.acoustic_score for h in found} == pytest.approx(
        acoustic, abs=1e-4
    )
    assert [h.score for h in found] == sorted((h.score for h in found), reverse=True)
    for h in found:
        words = h.text.split()
        assert h.hotword_score == pytest.approx(hotword_score(h.text))
        assert h.score == pytest.approx(
            h.acoustic_score + 0.7 * h.lm_score + 0.3 * len(words) + h.hotword_score
        )
        if not with_model:
            assert h.lm_score == 0
        elif KNOWN.issuperset(words):
            assert h.lm_score == pytest.approx(model.score(h.text), 1e-5)
        else:
            assert h.lm_score < model.score(h.text)
    assert decoder.decode(emissions, hotwords=per_call) == found[0]


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("with_model", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_vocabulary_leaves_exactly_its_texts(scheme, with_model, seed):
    labels, emissions, acoustic = small_case(scheme, seed)
    model = ctc.LanguageModel.build(CORPUS) if with_model else None
    allowed = {"a", "ab", "ba"}
    decoder = ctc.Decoder(
        labels, lm=model, lm_weight=1, word_bonus=0, vocabulary=allowed, **NO_PRUNING
    )
    expected = {
        text: score + (model.score(text) if with_model else 0)
        for text, score in acoustic.items()
        if allowed.issuperset(text.split())
    }
    found = decoder.decode_nbest(emissions, 100_000)
    assert {h.text: h.score for h in found} == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_a_label_model_scores_each_character_and_space(seed):
    labels, emissions, acoustic = small_case("separator", seed)
    model = ctc.LanguageModel.build(CORPUS, order=4, unit="label")
    decoder = ctc.Decoder(
        labels, lm=model, lm_unit="label", lm_weight=0.5, word_bonus=0.2, **NO_PRUNING
    )
    expected = {
        text: score + 0.5 * model.score(text, unit="label") + 0.2 * len(text)
        for text, score in acoustic.items()
    }
    found = decoder.decode_nbest(emissions, 100_000)
    assert {h.text: h.score for h in found} == pytest.approx(expected, abs=1e-4)


def test_a_label_model_scores_pieces_by_their_names():
    labels = ["", "▁un", "do", "dew", "▁it"]
    model = ctc.LanguageModel.build([["▁un", "do", "▁it"], ["dew"]])
    emissions = speak(["▁un", {"dew": 0.55, "do": 0.45}, "▁it"], labels)
    best = ctc.Decoder(labels, lm=model, lm_unit="label").decode(emissions)
    assert best.text == "undo it"
    assert best.lm_score == pytest.approx(model.score(["▁un", "do", "▁it"]), 1e-5)


@pytest.mark.parametrize("lm_weight", [0, 0.5])
@pytest.mark.parametrize("word_bonus", [0, 0.3])
def test_a_label_models_score_is_of_the_pieces_returned(lm_weight, word_bonus):
    labels = ["", "▁a", "▁ab", "b", "bb"]
    model = ctc.LanguageModel.build([["▁a", "b", "bb"], ["▁ab", "bb"], ["▁ab", "b"]])
    decoder = ctc.Decoder(
        labels, lm=model, lm_unit="label", lm_weight=lm_weight, word_bonus=word_bonus
    )
    rng = np.random.default_rng(0)
    for _ in range(200):
        emissions = oracle.random_emissions(rng, 60, len(labels), spread=0.5)
        for h in [decoder.decode(emissions), *decoder.decode_nbest(emissions, 3)]:
            pieces = [labels[label] for label in h.labels]
            assert h.lm_score == pytest.approx(model.score(pieces), 1e-5)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("beam_width", [2, 32])
def test_a_model_with_zero_weights_changes_nothing(lm, seed, beam_width):
    emissions = oracle.mumble(np.random.default_rng(seed))
    plain = ctc.Decoder(LETTERS, beam_width=beam_width)
    fused = plain.with_options(lm=lm, lm_weight=0, word_bonus=0)

    def results(decoder):
        found = [decoder.decode(emissions), *decoder.decode_nbest(emissions, 5)]
        return [(h.text, h.score, h.tokens) for h in found]

    assert results(fused) == results(plain)


def test_the_model_mends_most_errors(lm):
    rng = np.random.default_rng(0)
    batch = [oracle.mumble(rng, 1) for _ in range(50)]
    plain, fused = (
        sum(h.text not in oracle.SENTENCES for h in decoder.decode_batch(batch))
        for decoder in (ctc.Decoder(LETTERS), ctc.Decoder(LETTERS, lm=lm))
    )
    assert fused < plain / 2


def test_stray_separators_score_no_empty_word(lm):
    best = ctc.Decoder(LETTERS, lm=lm, word_bonus=2).decode(speak("  the   cat  "))
    assert best.text == "the cat"
    assert best.lm_score == pytest.approx(lm.score("the cat"), 1e-5)
    assert best.score == pytest.approx(best.acoustic_score + 0.6 * best.lm_score + 4)


def test_a_clearly_spoken_name_comes_out_whole(lm):
    text = "the cat met okonkwo in new york"
    assert ctc.Decoder(LETTERS, lm=lm).decode(speak(text)).text == text


def test_known_words_are_not_glued_into_an_unknown_one(lm):
    emissions = speak([*"the", {" ": 0.2, "": 0.8}, *"cat"])
    assert ctc.Decoder(LETTERS, lm=lm).decode(emissions).text == "the cat"


def test_an_unknown_word_costs_by_its_length_and_the_penalty(lm):
    decoder = ctc.Decoder(LETTERS, lm=lm)
    short, long = (decoder.decode(speak(word)).lm_score for word in ("zq", "zqzqzq"))
    assert long < short - 4
    harsher = decoder.with_options(unknown_penalty=3)
    assert harsher.decode(speak("zq")).lm_score == pytest.approx(short - 3)
    assert harsher.decode(speak("cat")) == decoder.decode(speak("cat"))


@pytest.mark.parametrize("cases", [(str.upper, str.lower), (str.lower, str.upper)])
def test_the_model_and_hotwords_apply_in_the_other_case(cases):
    spoken, written = cases
    labels = [spoken(label) for label in ["", *" éteaст"]]
    model = ctc.LanguageModel.build([written("été ст")] * 3)
    steps = [{spoken("e"): 0.6, spoken("é"): 0.4}, *spoken("té ст")]
    emissions = speak(steps, labels)

    fused = ctc.Decoder(labels, lm=model).decode(emissions)
    assert fused.text == spoken("été ст")
    assert fused.lm_score == pytest.approx(model.score(written("été ст")), 1e-5)
    boosted = ctc.Decoder(labels, hotwords=[written("été")]).decode(emissions)
    assert boosted.text == spoken("été ст")


def test_labels_that_do_not_fit_get_a_warning(lm):
    with pytest.warns(UserWarning, match="spell almost none"):
        ctc.Decoder(["", " ", "ж", "я"], lm=lm)
    with pytest.warns(UserWarning, match='cannot spell 1 of the 2 hotwords.*"r2d2"'):
        ctc.Decoder(LETTERS, hotwords=["leia", "r2d2"])


@pytest.mark.parametrize("seed", range(10))
def test_a_closed_vocabulary_holds_whatever_is_spoken(seed):
    allowed = ["the", "cat", "category", "on"]
    decoder = ctc.Decoder(LETTERS, vocabulary=allowed, beam_width=1 + seed)
    emissions = np.vstack([oracle.mumble(np.random.default_rng(seed)), speak(" on")])
    best = decoder.decode(emissions)
    assert set(allowed).issuperset(best.text.split())
    assert math.isfinite(best.score)


@pytest.mark.parametrize(
    ("hotwords", "spoken", "score"),
    [
        (["cart"], "a cart", 5),
        (["cart"], "a car", 0),
        (["cart"], "a cartoon", 0),
        (["cart"], "a gocart", 0),
        (["new york"], "new", 0),
        (["new york"], "new new  york", 5),
        (["new york", "york city", "york"], "new york city", 15),
        (["ha ha"], "ha ha ha", 10),
        ({"cat": 1, "dog": 2, "CAT": 4}, "cat", 4),
        ({"a": 1, "b": None, "c": -2}, "a b c", 4),
    ],
)
def test_a_hotword_counts_once_per_whole_phrase(hotwords, spoken, score):
    decoder = ctc.Decoder(LETTERS, hotword_weight=5)
    fixed = decoder.with_options(hotwords=hotwords).decode(speak(spoken))
    assert (fixed.text.split(), fixed.hotword_score) == (spoken.split(), score)
    assert fixed.score == pytest.approx(fixed.acoustic_score + score)
    assert decoder.decode(speak(spoken), hotwords=hotwords) == fixed


def test_the_bonus_builds_up_while_a_phrase_is_spelled():
    emissions = speak([*"okon", {"c": 0.6, "k": 0.4}, *"wo"])
    decoder = ctc.Decoder(LETTERS, beam_width=1)
    assert decoder.decode(emissions).text == "okoncwo"
    assert decoder.decode(emissions, hotwords=["okonkwo"]).text == "okonkwo"


def test_a_calls_weight_replaces_the_decoders_for_that_call():
    decoder = ctc.Decoder(LETTERS, hotwords={"cat": 2, "dog": 1})
    assert decoder.decode(speak("cat dog"), hotwords={"CAT": 7}).hotword_score == 8
    assert decoder.decode(speak("cat dog")).hotword_score == 3


@pytest.mark.parametrize("space", [[], [" "]])
def test_a_hotword_matches_anywhere_in_a_script_without_spaces(space):
    labels = ["", *"我在香港巷住", *space]
    emissions = speak([*"我在香", {"巷": 0.6, "港": 0.4}, "住"], labels)
    best = ctc.Decoder(labels, hotwords={"香港": 5}).decode(emissions)
    assert (best.text, best.hotword_score) == ("我在香港住", 5)


PIECES = ["<unk>", "▁c", "e", "d", "a", "t", "u", "▁a"]


def nemo_model(pieces):
    return ctc.LanguageModel.build([[chr(100 + PIECES.index(x)) for x in pieces]] * 9)


@pytest.mark.parametrize("labels", [[*PIECES, ""], ["", *PIECES]])
def test_a_label_model_from_nemo_applies(labels):
    model = nemo_model(["▁a", "▁c", "a", "t"])
    logits = np.full((4, len(labels)), -20.0)
    logits[range(4), [labels.index(x) for x in ["▁a", "▁c", "u", "t"]]] = 0
    logits[2, labels.index("a")] = -0.5
    result = ctc.Decoder(labels, lm=model, lm_unit="label").decode(logits)
    assert result.text == "a cat"
    assert result.lm_score == pytest.approx(model.score("k e h i"))
    with pytest.warns(UserWarning, match='NeMo.*lm_unit should probably be "label"'):
        ctc.Decoder(labels, lm=model)


def test_tokens_that_are_the_labels_names_are_not_taken_for_nemos():
    labels = ["", "f", "e", "d"]
    model = ctc.LanguageModel.build([["d", "d", "f"]])
    logits = 20 * np.eye(4)[[3, 0, 3, 1]]
    result = ctc.Decoder(labels, lm=model, lm_unit="label").decode(logits)
    assert result.lm_score == pytest.approx(model.score("d d f"))
