import math
import re

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import oracle
from tests.support.oracle import LETTERS, NO_PRUNING, speak


def found(decoder, steps, phrases, labels=LETTERS, **options):
    return [hit[:3] for hit in decoder.find(speak(steps, labels), phrases, **options)]


def test_hits_come_by_time_and_as_the_phrases_are_written():
    hits = ctc.Decoder(LETTERS).find(
        speak("in new york the wifi cart is a car"),
        ["car", "Wi-Fi", "York", "New York", "art", "dog", "car"],
    )
    assert hits == [
        ("New York", 6, 21, 1.0, True),
        ("York", 14, 21, 1.0, True),
        ("Wi-Fi", 32, 39, 1.0, True),
        ("car", 62, 67, 1.0, True),
    ]
    assert isinstance(hits[0], ctc.Span)


@pytest.mark.parametrize("lm", [None, oracle.word_model()])
def test_a_phrase_is_found_where_the_best_text_spells_it_otherwise(lm):
    steps = [*"the ", {"c": 0.7, "k": 0.3}, *"ubernet", {"i": 0.7, "e": 0.3}, *"s is"]
    decoder = ctc.Decoder(LETTERS, lm=lm)
    assert "kubernetes" not in decoder.decode(speak(steps)).text
    assert found(decoder, steps, ["Kubernetes"], threshold=0.1) == [
        ("Kubernetes", 8, 27)
    ]


@pytest.mark.parametrize("seed", range(8))
def test_a_confidence_is_the_probability_of_the_texts_that_have_the_phrase(seed):
    labels = ["", " ", "a", "b"]
    emissions = oracle.random_emissions(np.random.default_rng(seed), 6, 4, spread=1)
    phrases = {"ab": 1.0, "a b": 2.0, "b": 0.5}
    lm = ctc.LanguageModel.build(["a b", "ab a"])
    decoder = ctc.Decoder(labels, lm=lm, **NO_PRUNING)
    texts = decoder.decode_nbest(emissions, 10_000, hotwords=phrases)
    total = np.logaddexp.reduce([x.score for x in texts])
    hits = decoder.find(emissions, phrases, threshold=0)
    for phrase in phrases:
        expected = sum(
            math.exp(x.score - total) * oracle.occurrences(x.text, phrase)
            for x in texts
        )
        confidences = [hit.confidence for hit in hits if hit.text == phrase]
        assert sum(confidences) == pytest.approx(expected, abs=1e-4)


def test_the_model_counts_and_the_hotword_weight_does_not():
    emissions = speak([*"the ", {"c": 0.5, "m": 0.5}, *"at sat"])

    def confidence(**options):
        phrases = {"cat": 1.0} if "lm" in options else ["cat"]
        decoder = ctc.Decoder(LETTERS, **options)
        return decoder.find(emissions, phrases, threshold=0)[0].confidence

    assert confidence(hotword_weight=50) == confidence(hotword_weight=0) < 0.8
    assert confidence(lm=oracle.word_model()) > confidence() + 0.05


PAYMENT = [*"payment is no", {"t": 0.99, "w": 0.01}, *" approved"]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"lm": oracle.word_model()},  # It has none of these words but "is".
        {"lm": ctc.LanguageModel.build(["payment is not now approved"])},
        {"hotwords": ["is now approved", "now"]},
        {"hotwords": {"is now approved": 20, "not": -5}},
    ],
)
def test_a_phrase_with_a_clearly_different_small_word_is_no_hit(options):
    phrases = ["is now approved", "payment is now approved", "is not approved"]
    decoder = ctc.Decoder(LETTERS, **options)
    assert found(decoder, PAYMENT, phrases) == [("is not approved", 16, 45)]
    assert found(decoder, PAYMENT, phrases[:1]) == []


def test_nor_is_it_in_pieces_or_without_spaces():
    labels = ["", "▁is", "▁not", "▁now", "▁approv", "ed", *"付款已未经批准"]
    decoder = ctc.Decoder(labels)
    for steps, phrase in (
        (["▁is", {"▁not": 0.99, "▁now": 0.01}, "▁approv", "ed"], "is now approved"),
        ([*"付款", {"未": 0.99, "已": 0.01}, *"经批准"], "付款已经批准"),
    ):
        (hit,) = decoder.find(speak(steps, labels), [phrase], threshold=0)
        assert hit.confidence == pytest.approx(0.01, abs=1e-3)


CHINESE = ["", *"我找李明朋华已未批准"]
NAME = [*"我找李", {"明": 0.3, "朋": 0.7}, "华"]


@pytest.mark.parametrize("lm", [None, ctc.LanguageModel.build(["我 找", "已 批准"])])
@pytest.mark.parametrize("name", ["李明", "李明华"])
def test_a_short_phrase_without_spaces_is_a_rare_word(name, lm):
    decoder = ctc.Decoder(CHINESE, lm=lm, unknown_penalty=10)
    emissions = speak(NAME, CHINESE)
    paid, plain = (decoder.find(emissions, {name: x}, 0)[0] for x in (None, 0))
    assert plain.confidence < 0.5 < paid.confidence


def test_so_is_a_name_in_kana():
    labels = ["", *"のタナカガミ"]
    steps = [*"のタナ", {"カ": 0.3, "ガ": 0.7}, *"ミの"]
    assert found(ctc.Decoder(labels), steps, ["タナカミ"], labels) == [
        ("タナカミ", 2, 9)
    ]


def test_but_it_overturns_no_clear_character_even_with_a_name_inside():
    steps = [*"我找李", {"明": 0.01, "朋": 0.99}, "华"]
    names = ["李明", "李明华", "找李明华"]
    assert found(ctc.Decoder(CHINESE), steps, names, CHINESE) == []
    lm = ctc.LanguageModel.build(["已 批准", "已 批准", "未 批准"])
    steps = [{"已": 0.01, "未": 0.99}, *"批准"]
    for model in None, lm:
        assert found(ctc.Decoder(CHINESE, lm=model), steps, ["已批准"], CHINESE) == []


@pytest.mark.parametrize("lm", [None, oracle.word_model()])
def test_a_rare_word_does_not_carry_the_rest_of_its_phrase(lm):
    emissions = speak([*"kubernetes i", {"s": 0.8, "n": 0.2}])
    decoder = ctc.Decoder(LETTERS, lm=lm)
    whole, part = (
        decoder.find(emissions, [phrase], threshold=0)[0].confidence
        for phrase in ("kubernetes in", "in")
    )
    assert whole == pytest.approx(part, abs=0.01)


def test_nor_does_it_carry_or_hinder_its_marks():
    labels = [*LETTERS, "!", "."]
    emissions = speak([*"go yahoo", {"!": 0.3, ".": 0.7}], labels)
    for phrase in ("yahoo!", "go yahoo!"):
        (hit,) = ctc.Decoder(labels).find(emissions, [phrase], threshold=0)
        assert hit.confidence == pytest.approx(0.3, abs=0.01)


def test_a_common_word_gets_nothing_for_its_length():
    lm = ctc.LanguageModel.build(["the transactions", "the transaction"] * 2)
    emissions = speak([*"the transaction", {"s": 0.1, "": 0.9}])
    (hit,) = ctc.Decoder(LETTERS, lm=lm).find(emissions, ["transactions"], 0)
    assert hit.confidence == pytest.approx(0.1, abs=0.01)


def test_without_a_model_length_never_overturns_a_clear_label():
    emissions = speak([*"the transaction", {"s": 0.01, "": 0.99}])
    assert ctc.Decoder(LETTERS).find(emissions, ["transactions"]) == []


def test_a_number_gets_nothing_for_its_length():
    labels = ["", *" 0123456789"]
    emissions = speak([*"48291", {"3": 0.3, "8": 0.7}], labels)
    (hit,) = ctc.Decoder(labels).find(emissions, ["482913"], 0)
    assert hit.confidence == pytest.approx(0.3, abs=1e-3)


def test_a_rare_word_gets_back_what_the_model_charged():
    lm = ctc.LanguageModel.build([*oracle.SENTENCES, "caroline"])
    emissions = speak([*"a dog met ", {"c": 0.4, "k": 0.6}, *"aroline"])

    def confidence(phrases, penalty):
        decoder = ctc.Decoder(LETTERS, lm=lm, unknown_penalty=penalty)
        assert decoder.decode(emissions).text == "a dog met caroline"
        return sum(x.confidence for x in decoder.find(emissions, phrases, 0))

    assert confidence({"Karoline": 0}, 5) < 0.01
    paid = [confidence([x], y) for x in ("Karoline", "met Karoline") for y in (5, 10)]
    assert paid[0] > 0.5 and paid == pytest.approx([paid[0]] * 4, abs=1e-3)


def test_a_name_that_the_decoder_expects_is_a_rival_whatever_its_weight():
    emissions = speak([*"kuberne", {"t": 0.3, "d": 0.7}, *"es"])
    for weight in (1, 50):
        decoder = ctc.Decoder(LETTERS, hotwords={"kubernedes": weight})
        (hit,) = decoder.find(emissions, ["kubernetes"], 0)
        assert hit.confidence == pytest.approx(0.3, abs=1e-3)


def test_a_phrase_that_overlaps_itself_is_found_all_along():
    assert len(found(ctc.Decoder(LETTERS), "ha " * 200, ["ha ha"])) == 199


def test_each_occurrence_in_a_long_input_is_one_hit():
    steps = [*"ha ha c", {"a": 0.6, "o": 0.4}, *"t "] * 50
    hits = found(ctc.Decoder(LETTERS), steps, ["ha", "cot"], threshold=0.3)
    assert [hit[0] for hit in hits] == ["ha", "ha", "cot"] * 50


def test_pieces_punctuation_and_unspaced_text():
    labels = ["", "▁Ka", "ra", ",", "▁hi", "北", "京", "我"]
    steps = ["▁Ka", "ra", ",", "▁hi", "我", "北", "京", "我"]
    assert found(ctc.Decoder(labels), steps, ["kara", "北京", "ra"], labels) == [
        ("kara", 0, 5),
        ("北京", 10, 13),
    ]


def test_what_sounds_alike_is_found_under_the_written_form():
    phrase = ctc.Hotword("K8s", sounds_like=["kay eights"])
    decoder = ctc.Decoder(LETTERS, hotwords=[ctc.Hotword("8", sounds_like=["eights"])])
    assert found(decoder, "on kay eights", [phrase]) == [("K8s", 6, 25)]


def test_what_the_decoder_writes_as_a_phrase_is_found():
    hotword = ctc.Hotword("K8s", sounds_like=["kay eights"])
    decoder = ctc.Decoder(LETTERS, hotwords=[hotword])
    assert found(decoder, "on kay eights pod", ["k8s", "K8s pod", "K8s node"]) == [
        ("k8s", 6, 25),
        ("K8s pod", 6, 33),
    ]


def test_a_phrase_is_found_though_the_vocabulary_lacks_it():
    decoder = ctc.Decoder(LETTERS, vocabulary=["the", "cat"])
    assert found(decoder, "the new cat", ["New cat"]) == [("New cat", 8, 21)]
    assert "new" not in decoder.decode(speak("the new cat")).text


@pytest.mark.parametrize("vocabulary", [["the"], ["THE"], ["the", "Ten"]])
@pytest.mark.parametrize("phrase", ["new", "New", "NEW"])
def test_and_then_in_any_case(vocabulary, phrase):
    labels = ["", *" thenwTHENW"]
    decoder = ctc.Decoder(labels, vocabulary=vocabulary)
    for said in "THE new", "THE New", "THE NEW":
        assert found(decoder, said, [phrase], labels) == [(phrase, 8, 13)]


@pytest.mark.parametrize("joiner", [" ", "-"])
@pytest.mark.parametrize("form", ["KAET", "K{0}AE{0}T", "K{0}AE{0}T{1}S{0}IY"])
def test_a_phrase_may_be_typed_with_the_joiner_or_without(joiner, form):
    labels = ["", "|", "K", "AE", "T", "S", "IY"]
    phrase = form.format(joiner, " | " if joiner == " " else " ")
    decoder = ctc.Decoder(labels, joiner=joiner)
    emissions = speak(["S", "|", "K", "AE", "T", "|", "S", "IY"], labels)
    assert decoder.decode(emissions, hotwords={phrase: 2}).hotword_score == 2
    assert [x[:2] for x in decoder.find(emissions, [phrase])] == [(phrase, 4)]


def test_bad_arguments():
    decoder, emissions = ctc.Decoder(LETTERS), speak("cat")
    assert decoder.find(emissions, []) == decoder.find(emissions[:0], ["cat"]) == []
    with pytest.raises(TypeError, match="phrases must be a list"):
        decoder.find(emissions, "cat")
    for threshold in (-0.1, 50, math.nan):
        with pytest.raises(ValueError, match="threshold"):
            decoder.find(emissions, ["cat"], threshold)
    with pytest.warns(UserWarning, match='cannot spell 1 of the 2 phrases.*"北京"'):
        assert len(decoder.find(emissions, ["cat", "北京"])) == 1


@pytest.mark.parametrize("as_top_k", [False, True])
@pytest.mark.parametrize("last", ["e", {"e": 0.8, "a": 0.2}])
@pytest.mark.parametrize(("said", "other"), [("", "a"), ("a", "")])
def test_a_rare_word_overturns_no_clear_label(said, other, last, as_top_k):
    sentences = ["he is well", "she is ill today", "the boat is in the harbour"]
    lm = ctc.LanguageModel.build(sentences)
    decoder = ctc.Decoder(LETTERS, lm=lm)

    def confidence(doubt, start, weight=None):
        steps = [*"he is ", {said: 1 - doubt, other: doubt}, *"febril", last]
        emissions = decoder.top_k(speak(steps)) if as_top_k else speak(steps)
        hits = decoder.find(emissions, {f"is {start}febrile": weight}, threshold=0)
        assert len(hits) == 1
        return hits[0].confidence

    assert confidence(0.005, said) > 0.99
    assert confidence(0.005, other) == pytest.approx(confidence(0.005, other, 0))
    assert confidence(0.005, other) < 0.05
    assert confidence(0.05, other) > 0.9
    assert confidence(0.005, other, weight=12) > 0.9


@pytest.mark.parametrize("times", [0, 1])
@pytest.mark.parametrize(
    "options",
    [
        {"vocabulary": ["he", "is", "febrile"]},
        {"vocabulary": ["he", "is", "febrile", "afebrile"]},
        {"pattern": "[a-z ]+"},
        {"lexicon": {x: [list(x)] for x in ["he", "is", "febrile", "afebrile"]}},
        {"hotwords": ["afebrile"]},
    ],
)
def test_nor_does_it_under_a_constraint_or_as_a_hotword(options, times, tmp_path):
    # The model lacks both words, or has them as equally rare.
    lines = ["-99 <s>", "-1 </s>", "-8 <unk>", "-1 he", "-1 is"]
    lines += ["-8 febrile", "-8 afebrile"] * times
    arpa = [
        "\\data\\",
        f"ngram 1={len(lines)}",
        "",
        "\\1-grams:",
        *lines,
        "",
        "\\end\\",
    ]
    (tmp_path / "lm.arpa").write_text("\n".join(arpa))
    lm = ctc.LanguageModel.load(tmp_path / "lm.arpa")
    decoder = ctc.Decoder(LETTERS, lm=lm, **options)

    def find(doubt):
        steps = [*"he is ", {"": 1 - doubt, "a": doubt}, *"febrile"]
        hits = decoder.find(speak(steps), ["is afebrile", re.compile("febrile")])
        return [hit.text for hit in hits]

    assert find(0.005) == ["febrile"]
    if times or "lexicon" not in options:  # There an unknown word costs little.
        assert find(0.3)[0] == "is afebrile"


@pytest.mark.parametrize("weight", [None, 0])
def test_a_common_word_has_its_plain_probability_beside_a_rare_one(weight):
    lm = ctc.LanguageModel.build(["the boat is in the harbour"] * 5 + ["a beat"])
    emissions = speak([*"the b", {"o": 0.008, "e": 0.992}, *"at is"])
    decoder = ctc.Decoder(LETTERS, lm=lm)
    phrases = {"boat": weight, "beat": weight, "kubernetes": None}
    hits = decoder.find(emissions, phrases, threshold=0)
    assert len(hits) == 2
    assert sum(hit.confidence for hit in hits) == pytest.approx(1, abs=1e-3)


def test_a_label_that_the_model_overturns_is_found_as_it_is_decoded():
    lm = ctc.LanguageModel.build(["the boat is in the harbour"] * 5)
    steps = [*"the b", {"o": 0.004, "q": 0.996}, *"at is"]
    decoder = ctc.Decoder(LETTERS, lm=lm)
    assert decoder.decode(speak(steps)).text == "the boat is"
    assert found(decoder, steps, ["boat", "kara"]) == [("boat", 8, 15)]
