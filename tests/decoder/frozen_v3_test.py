"""Every later release must open testdata/v3 whole. Never write it again."""

import gzip
import pathlib
import pickle

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import toy

FOLDER = pathlib.Path(__file__).with_name("testdata") / "v3"
# What is said to each decoder, what it writes, and the options that set it apart.
CASES = {
    "pattern": ("the ?oat", "the coat", {"pattern": r"(the|a) [^b]\w+"}),
    "lexicon": ("d bat", "the boat", {"joiner": "-"}),
    "forms": ("the kafe", "the Café™", {"hotword_weight": "auto"}),
    "rtl": ("the ?oat", "the boat", {"direction": "rtl"}),
    "spoken": (
        "the x two",
        "the X2",
        {
            "frame_rate": 12.5,
            "hotwords": {"X2": None},
            "language": "en",
            "vocabulary": ["the", "x", "2"],
        },
    ),
    "defaults": ("the ?oat", "the boat", {"lm_weight": 0.6, "word_bonus": 0.3}),
    "kenlm": ("one two", "one two", {"word_bonus": 0.6}),
    "mixture": ("one ?oat", "one boat", {}),
    "tables": ("?oat taboo", "boat taboo", {}),
}


def unpickle(name):
    return pickle.loads((FOLDER / name).read_bytes())


@pytest.fixture(scope="module")
def pickled():
    return pickle.loads(gzip.decompress((FOLDER / "decoders.pickle.gz").read_bytes()))


@pytest.fixture(scope="module")
def others():
    return unpickle("others.pickle")


@pytest.mark.parametrize("name", CASES)
def test_a_decoder_has_its_options_and_gives_its_result(name, pickled):
    said, text, options = CASES[name]
    unpickled, stored = pickled[name]
    assert (FOLDER / f"{name}.ctc").read_bytes()[8] == 3
    for decoder in (ctc.Decoder.load(FOLDER / f"{name}.ctc"), unpickled):
        assert decoder.labels == toy.LABELS
        assert {key: decoder.options[key] for key in options} == options
        best = decoder.decode(toy.speak(said))
        assert best.text == stored.text == text
        assert [x[:3] for x in best.words] == [x[:3] for x in stored.words]
        assert len(stored.times(50)) == len(stored.words) and stored.confidence > 0
        for score in ("score", "lm_score", "hotword_score"):
            assert getattr(best, score) == pytest.approx(getattr(stored, score), 1e-3)


def test_weights_that_were_defaults_follow_a_new_lexicon():
    decoder = ctc.Decoder.load(FOLDER / "defaults.ctc")
    assert decoder.with_options(lexicon={"a": ["a"]}).options["lm_weight"] == 0.9


def test_a_compiled_mixture_has_both_its_models():
    mixture = ctc.LanguageModel.load(FOLDER / "mixture.lm")
    assert mixture.shares == (0.75, 0.25)
    assert "boat" in mixture and "seventeenth" in mixture


@pytest.mark.parametrize("name", ["call.npz", "call.npy"])
def test_saved_emissions_have_their_rate_and_channels(name):
    (item,) = ctc.io.read_emissions(FOLDER / name)
    assert (item.id, item.frame_rate, item.channels) == ("call", 12.5, (0, 2))
    np.testing.assert_array_equal(item.emissions, [toy.speak("the"), toy.speak("red")])


def test_a_top_k_and_a_lattice():
    (item,) = ctc.io.read_emissions(FOLDER / "top_k.npz")
    assert toy.decoder().decode(item.emissions).text == "the boat"
    texts = [x.text for x in unpickle("lattice.pickle").nbest(2)]
    assert texts == ["the coat", "the boat"]


def test_a_script_and_its_alignment_keep_their_cues(others):
    aligned_now = toy.decoder().align(toy.speak("the ?oat"), others["script"])
    for result in (others["cues"], aligned_now):
        lines = ctc.io.format_result(result, "srt", frame_rate=50).splitlines()
        assert (lines[2], lines[6]) == ("<i>The</i>", "boat!")


def test_groups_hits_and_reports_are_whole(others):
    assert others["groups"].groups["thing"][:3] == ("boat", 8, 15)
    assert [(x.text, x.start, x.end) for x in others["hits"]] == [("the", 0, 5)]
    assert "coat" in others["error_rates"].report()
    assert others["tuning"].decoder.decode(toy.speak("the ?oat")).text == "the boat"
    assert unpickle("pyctcdecode.pickle").decode(toy.speak("the ?oat")) == "the boat"
