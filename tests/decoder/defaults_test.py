"""The weights that a decoder chooses for itself, and that a saved one keeps."""

import gzip
import math
import pathlib
import pickle
import string

import pytest

from tensorflow_addons_like import ctc
from tests.support import oracle, toy
from tests.support.oracle import LETTERS, speak

PIECES = [
    "",
    *string.ascii_lowercase,
    *(f"▁{x}{y}" for x in LETTERS[2:] for y in ["", *"aeioustnr"]),
]
PRINTED = ["", *map(chr, range(32, 127))]
PHONES = {"lexicon": {"cat": [list("cat")]}}
VERSION_2 = pathlib.Path(__file__).parent / "testdata/v2"

pytestmark = pytest.mark.filterwarnings("ignore:the language model lacks")


def weights(decoder):
    return decoder.options["lm_weight"], decoder.options["word_bonus"]


@pytest.mark.parametrize(
    ("labels", "options", "expected"),
    [
        (LETTERS, {}, (0.6, 0.3)),
        ([*LETTERS, *string.digits], {}, (0.6, 0.3)),
        ([*LETTERS, *string.ascii_uppercase], {}, (0.6, 0.3)),
        (PIECES[:100], {}, (0.6, 0.3)),
        (PIECES, {}, (0.2, 0.3)),
        ([*PIECES, "A", "0"], {}, (0.2, 0.3)),
        (PRINTED, {}, (0.3, 2)),
        (LETTERS, PHONES, (0.9, 0.3)),
    ],
)
def test_the_weights_follow_the_labels(labels, options, expected):
    lm = oracle.word_model()
    decoder = ctc.Decoder(labels, lm=lm, **options)
    assert weights(decoder) == expected
    assert weights(decoder.with_options(lm=None)) == (expected[0], 0)
    other = pickle.loads(pickle.dumps(ctc.Decoder(PRINTED, lm=lm)))
    assert weights(other.with_options(labels=labels, **options)) == expected


def test_a_weight_that_was_given_stays_until_it_is_none_again():
    given = ctc.Decoder(LETTERS, lm=oracle.word_model(), lm_weight=0.6)
    moved = pickle.loads(pickle.dumps(given)).with_options(labels=PRINTED)
    assert weights(moved) == (0.6, 2)
    assert weights(moved.with_options(lm_weight=None)) == (0.3, 2)


def auto(phrase, others=(), labels=LETTERS, **options):
    decoder = ctc.Decoder(labels, hotwords=[phrase, *others], **options)
    return decoder.decode(speak(phrase, labels)).hotword_score


def test_auto_pays_for_letters_up_to_a_limit():
    assert [auto("abcdefgh"[:n]) for n in range(2, 9)] == [
        1,
        4.5,
        8.5,
        12.5,
        16,
        16,
        16,
    ]
    assert auto("abc", labels=PIECES) == 6.5
    assert auto("香港", labels=["", *"香港"]) == 8.5


def test_auto_is_shared_among_the_distinct_phrases_of_a_list():
    others = [f"x{x}" for x in string.ascii_lowercase]
    assert auto("kara", others) == pytest.approx(8.5 - math.log(27))
    assert auto("kara", [*others, *others, "kara", ""]) == auto("kara", others)


@pytest.mark.parametrize("share", [0, 0.2, 0.6])
def test_auto_gives_back_what_the_model_charges(share):
    lm, phrase = oracle.word_model(), "the dog met in new york"
    expected = 16 - share * (lm.score(phrase) + 16)
    assert auto(phrase, lm=lm, lm_weight=share) == pytest.approx(expected, abs=1e-4)
    assert auto("cat", lm=lm) < auto("cat") and auto("cat", lm=lm) < auto("xqz", lm=lm)


def test_at_the_defaults_a_short_name_needs_more_evidence_than_a_long_one():
    names = ["kim", "kimberly", *(f"x{x}" for x in string.ascii_lowercase)]
    decoder = ctc.Decoder(LETTERS, hotwords=names)
    doubt = {"h": 0.95, "k": 0.05}
    assert decoder.decode(speak([doubt, *"im"])).text == "him"
    assert decoder.decode(speak([doubt, *"imberly"])).text == "kimberly"


def test_a_decoder_of_version_2_keeps_a_tuned_pair_under_another_model():
    old = ctc.Decoder.load(VERSION_2 / "capitals.ctc")
    assert weights(old.with_options(lm=oracle.word_model())) == (0.45, 1)


@pytest.mark.parametrize(
    ("said", "text"),
    [("Dear sir AB12", "Dear sir AB12"), ("DEAR", "DEAR"), ("sir ab12", "sir AB12")],
)
def test_a_vocabulary_of_version_2_in_capitals_admits_what_it_did(said, text):
    """Its words are DEAR, SIR and AB12, and the texts are those of 0.1.0."""
    old = ctc.Decoder.load(VERSION_2 / "capitals.ctc")
    steps = [{x: 0.6, x.swapcase(): 0.4} if x.isalpha() else x for x in said]
    for decoder in old, pickle.loads(pickle.dumps(old)):
        assert decoder.decode(speak(steps, PRINTED)).text == text


def test_a_decoder_of_version_2_keeps_its_auto_weights():
    old, _ = pickle.loads(
        gzip.decompress((VERSION_2 / "decoders.pickle.gz").read_bytes())
    )["forms"]
    old = old.with_options(lm=None, vocabulary=None, hotwords=["boats"])

    def weight(decoder):
        return decoder.decode(toy.speak("boats")).hotword_score

    assert weight(old) == weight(pickle.loads(pickle.dumps(old))) == 1.25 * 5 - 3.5
    assert weight(old.with_options(hotword_weight="auto")) == 12.5
