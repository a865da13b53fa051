"""A result's confidence, and what a constraint's discards cost its words."""

import math
import pickle

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import oracle

LABELS = ["", " ", *"0123456789.-abc"]
AMOUNT = r"\d+\.\d\d"


def speak(steps):
    return oracle.speak(steps, LABELS)


def streamed(decoder, emissions):
    stream = decoder.stream()
    for frame in emissions:
        stream.feed(frame[None])
    return stream.finish()


ROUTES = {
    "decode": lambda d, x: d.decode(x),
    "nbest": lambda d, x: d.decode_nbest(x, 3)[0],
    "batch": lambda d, x: d.decode_batch([x])[0],
    "batch nbest": lambda d, x: d.decode_batch_nbest([x], 3)[0][0],
    "top-k": lambda d, x: d.decode(d.top_k(x)),
    "stream": streamed,
    "lattice": lambda d, x: d.lattice(x).best,
    "rescored": lambda d, x: d.lattice(x).rescore(lambda _, texts: [0] * len(texts)),
    "pickled": lambda d, x: pickle.loads(pickle.dumps(d.decode(x))),
}


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    "said",
    ["-120.50", "120.50-", "12-0.50", "120..50", "120.50 c", "- 120.50", "120.5"],
)
def test_a_clear_sign_that_is_dropped_or_invented_leaves_no_confidence(route, said):
    decoder = ctc.Decoder(LABELS, pattern=r"120\.50")
    assert ROUTES[route](decoder, speak("120.50")).confidence > 0.999
    result = ROUTES[route](decoder, speak(said))
    assert result.text == "120.50"
    assert result.confidence < 1e-5 and result.words[0].confidence < 1e-3


def test_an_amount_without_its_minus():
    result = ctc.Decoder(LABELS, pattern=AMOUNT).decode(speak("-120.50"))
    assert (result.text, round(result.confidence, 6)) == ("120.50", 0)
    assert min(token.confidence for token in result.tokens) > 0.999


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([{"-": 0.6, "": 0.4}, *"1.50"], 0.4 * (0.4 / 0.6) ** 3),
        (["1", {"-": 0.6, "": 0.4}, *".50"], 0.4 * (0.4 / 0.6) ** 3),
        ([{"-": 0.4, "": 0.6}, *"1.50"], 1),
        ([{"a": 0.7, "1": 0.3}, *".50"], 0.3),
        (["1", {"": 0.8, ".": 0.2}, *"50"], 0.2),
        # It is clear that something is there, though not what.
        ([{"-": 0.5, "a": 0.5}, *"1.50"], 0),
    ],
)
def test_a_doubtful_sign_counts_once(steps, expected):
    result = ctc.Decoder(LABELS, pattern=r"\d\.\d\d").decode(speak(steps))
    assert result.text == "1.50"
    assert result.confidence == result.words[0].confidence
    assert result.confidence == pytest.approx(expected, abs=1e-3)


def test_an_invented_space_counts_against_both_words():
    decoder = ctc.Decoder(LABELS, pattern="a b")
    result = decoder.decode(speak(["a", {"": 0.8, " ": 0.2}, "b"]))
    assert [x.confidence for x in result.words] == pytest.approx([0.2, 0.2], abs=1e-3)


@pytest.mark.parametrize(
    "constraint",
    [
        {"pattern": "[abc]+( [abc]+)*"},
        {"vocabulary": ["ab", "c", "ba"]},
        {"lexicon": {"ab": ["a b"], "c": ["c"], "ba": ["b a"]}},
    ],
    ids=lambda options: min(options),
)
@pytest.mark.parametrize(
    ("said", "sure"),
    [
        ("ab c ba", [1, 1, 1]),
        ("ab 7c ba", [1, 0, 1]),
        ("ab c7 ba", [1, 0, 1]),
        ("a7b c ba", [0, 1, 1]),
        ("ab c ba 7", [1, 1, 0]),
    ],
)
def test_only_the_words_beside_a_discard_pay(constraint, said, sure):
    emissions = speak(said)
    emissions[emissions.argmax(axis=1) == LABELS.index("7"), 0] = -12
    result = ctc.Decoder(LABELS, **constraint).decode(emissions)
    assert result.text == "ab c ba"
    assert [x.confidence for x in result.words] == pytest.approx(sure, abs=1e-3)
    assert result.confidence == pytest.approx(min(sure), abs=1e-3)


def test_a_discard_far_from_any_word_counts_for_the_result():
    decoder = ctc.Decoder(LABELS, pattern=r"1\.50")
    result = decoder.decode(speak([*"1.50", *[""] * 30, "c"]))
    assert result.words[0].confidence > 0.999 and result.confidence < 1e-6


@pytest.mark.parametrize("options", [{}, {"pattern": "[abc ]*"}], ids=str)
def test_length_alone_costs_nothing(options):
    decoder = ctc.Decoder(LABELS, **options)
    words = speak([{"a": 0.9, "b": 0.1}, "c", " "] * 2000)
    assert decoder.decode(words).confidence == pytest.approx(0.9, abs=1e-3)
    silence = decoder.decode(speak([{"": 0.99, "a": 0.01}] * 50))
    assert (silence.text, silence.confidence) == ("", 1)
    assert decoder.decode(words[:0]).confidence == 1


def test_an_empty_result():
    assert ctc.Decoder(LABELS, pattern="(abc)?").decode(speak("7")).confidence < 1e-6
    assert ctc.Decoder(LABELS, pattern="abc").decode(speak("a")).confidence == 0
    lm = ctc.LanguageModel.build(["a b"])
    silenced = ctc.Decoder(LABELS, lm=lm, word_bonus=-20, **oracle.NO_PRUNING)
    result = silenced.decode(speak([{"a": 0.99, "": 0.01}]))
    assert result.text == "" and result.confidence < 0.02


@pytest.mark.parametrize(
    "nbest", [lambda d, x: d.decode_nbest(x, 4), lambda d, x: d.lattice(x).nbest(4)]
)
def test_later_results_are_as_sure_as_they_are_likely(nbest):
    emissions = speak(["a", {"b": 0.7, "c": 0.2, "": 0.1}, "1"])
    found = {x.text: x.confidence for x in nbest(ctc.Decoder(LABELS), emissions)}
    assert found == pytest.approx({"ab1": 0.7, "ac1": 0.2, "a1": 0.1}, abs=1e-3)


def test_each_path_of_a_lattice_pays_for_its_own_discards():
    decoder = ctc.Decoder(LABELS, pattern=r"[ab] \d [ab]")
    either = {"a": 0.6, "b": 0.4}
    lattice = decoder.lattice(speak([either, *" 1 -", either]))
    results = pickle.loads(pickle.dumps(lattice)).nbest(4)
    assert len(results) == 4
    for result in results:
        first, middle, last = (word.confidence for word in result.words)
        assert first > 0.39 and middle > 0.99 and last < 1e-3
        assert result.confidence < 1e-6


def test_an_alignment():
    decoder = ctc.Decoder(LABELS)
    emissions = speak([*"ab ", {"c": 0.8, "b": 0.2}])
    assert decoder.align(emissions, "Ab — c!").confidence == pytest.approx(0.8, 1e-3)
    for other in "ab a", "a c", "":
        assert decoder.align(emissions, other).confidence < 1e-6
    assert decoder.align(emissions, "ab", free_ends=True).confidence > 0.999


@pytest.mark.parametrize("seed", range(20))
def test_a_word_against_its_frames(seed):
    """No label is so unlikely here that the decoder takes it for impossible."""
    rng = np.random.default_rng(seed)
    emissions = oracle.random_emissions(rng, 14, 4, spread=1)
    result = ctc.Decoder(["", "|", "a", "b"], pattern="(ab){1,2}").decode(emissions)
    path, expected = np.zeros(14, int), 0.0
    for label, token in zip(result.labels, result.tokens, strict=True):
        path[token.start : token.end] = label
    own = emissions[range(14), path]
    costs = np.where(own < emissions.max(1), own + 3 * (own - emissions.max(1)), 0)
    for token in result.tokens:
        frames = slice(token.start, token.end)
        if invented := costs[frames].all():
            costs[token.start + own[frames].argmax()] = 0
        expected += own[frames].max() if token.text != "|" or invented else 0
    assert math.log(result.confidence) == pytest.approx(expected + costs.sum(), 1e-4)


@pytest.mark.parametrize("flush_after", [None, 3])
@pytest.mark.parametrize("kind", ["pattern", "vocabulary", "lexicon", "pieces"])
def test_a_streams_words_are_final_with_their_confidences(kind, flush_after):
    words = sorted(set(" ".join(oracle.SENTENCES[:3]).split()))
    labels = oracle.LETTERS
    if kind == "pieces":
        labels = [x.replace(" ", "▁x") for x in labels[:-1]] + ["▁the"]
    options = {
        "vocabulary": {"vocabulary": words},
        "lexicon": {"lexicon": {word: [list(word)] for word in words}},
    }.get(kind, {"pattern": "[b-z ]*"})
    decoder = ctc.Decoder(labels, **options)
    rng = np.random.default_rng(0)
    pause = oracle.speak([""] * 9)
    emissions = np.concatenate(
        [x for k in range(12) for x in (oracle.mumble(rng, 1, 1.5), *[pause] * (k % 4))]
    )
    results = []
    for size in 1, 7, 400:
        stream, final = decoder.stream(flush_after=flush_after), []
        for at in range(0, len(emissions), size):
            final += stream.feed(emissions[at : at + size]).new_words
        results.append(stream.finish())
        assert len(final) > 20 and final == results[-1].words[: len(final)]
    assert results[0] == results[1] == results[2]
    assert flush_after or results[0] == decoder.decode(emissions)
    assert results[0].confidence < 1e-6
