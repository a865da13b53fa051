"""Every later release must open testdata/v2 whole. Never write it again."""

import gzip
import math
import pathlib
import pickle

import pytest

from tensorflow_addons_like import ctc
from tests.support import toy

FOLDER = pathlib.Path(__file__).with_name("testdata") / "v2"
# What is said to each decoder, what it writes, and the options that set it apart.
CASES = {
    "pattern": ("the ?oat", "the coat", {"pattern": r"(the|a) [^b]\w+"}),
    "lexicon": (
        "d bat",
        "the boat",
        {
            "joiner": "-",
            "lexicon": {
                "boat": {("b", "o", "t"): 0.75, ("b", "a", "t"): 0.25},
                "the": [["d"]],
            },
        },
    ),
    "forms": (
        "the kafe",
        "the Café™",
        {
            "hotwords": {"red": None, ctc.Hotword("Café™", 2.0, ["kafe"]): 2.0},
            "hotword_weight": "auto",
            "vocabulary": ["the", "kafe", "red"],
            "vocabulary_allows": ("numbers",),
        },
    ),
    "kenlm": ("one two", "one two", {"word_bonus": 0.6}),
    "mixture": ("one ?oat", "one boat", {}),
    "tables": ("?oat taboo", "boat taboo", {}),
}


@pytest.fixture(scope="module")
def pickled():
    return pickle.loads(gzip.decompress((FOLDER / "decoders.pickle.gz").read_bytes()))


@pytest.mark.parametrize("name", CASES)
def test_a_decoder_has_its_options_and_gives_its_result(name, pickled):
    said, text, options = CASES[name]
    unpickled, stored = pickled[name]
    for decoder in (ctc.Decoder.load(FOLDER / f"{name}.ctc"), unpickled):
        assert decoder.labels == toy.LABELS
        assert decoder.options | {"lm": None} == toy.decoder(lm=None).options | options
        best = decoder.decode(toy.speak(said))
        assert best.text == stored.text == text
        assert [x[:3] for x in best.words] == [x[:3] for x in stored.words]
        for score in ("score", "lm_score", "hotword_score"):
            assert getattr(best, score) == pytest.approx(getattr(stored, score), 1e-4)


def test_saved_tables_are_those_that_this_release_builds():
    """If this fails after a change to how they are built, raise their revision."""
    assert b"w.trie" in (FOLDER / "tables.ctc").read_bytes()
    loaded = ctc.Decoder.load(FOLDER / "tables.ctc")
    built = loaded.with_options(lm=None).with_options(lm=loaded.options["lm"])
    assert loaded.__getstate__() == built.__getstate__()


def test_a_compiled_mixture_has_both_its_models():
    mixture = ctc.LanguageModel.load(FOLDER / "mixture.lm")
    assert mixture.shares == (0.75, 0.25)
    assert "boat" in mixture and "seventeenth" in mixture
    best = toy.decoder(lm=mixture).decode(toy.speak("one ?oat"))
    assert best == ctc.Decoder.load(FOLDER / "mixture.ctc").decode(
        toy.speak("one ?oat")
    )


def test_a_lattice_has_its_rivals():
    lattice = pickle.loads((FOLDER / "lattice.pickle").read_bytes())
    assert [x.text for x in lattice.nbest(2)] == ["the coat", "the boat"]
    coat, boat = lattice.alternatives()[1][:2]
    assert (coat[:3], boat[:3]) == (("coat", 8, 15), ("boat", 8, 15))
    assert coat.confidence == pytest.approx(1 / (1 + math.exp(-0.25)), abs=1e-3)


def test_a_top_k_decodes():
    (item,) = ctc.io.read_emissions(FOLDER / "top_k.npz")
    assert (item.id, item.emissions.classes.shape) == ("boat", (16, 9))
    expected = toy.decoder().decode(toy.speak("the ?oat"))
    found = toy.decoder().decode(item.emissions)
    assert found.text == "the boat"
    assert found.score == pytest.approx(expected.score, abs=1e-4)


@pytest.fixture(scope="module")
def others():
    return pickle.loads((FOLDER / "others.pickle").read_bytes())


def test_a_tuning_has_its_decoder_and_its_errors(others):
    tuning = others["tuning"]
    assert isinstance(tuning, ctc.Tuning)
    assert (tuning.before.words.rate, tuning.after.words.rate) == (0.5, 0)
    assert tuning.decoder.options["lm_weight"] == tuning.weights["lm_weight"] > 0
    assert tuning.decoder.decode(toy.speak("the ?oat")).text == "the boat"
    assert others["error_rates"] == ctc.error_rates("the boat", "the coat")


def test_what_the_readers_returned_is_whole(others):
    assert others["references"]["calls/a.wav"] == "the boat"
    assert others["patterns"]["calls/a.wav"] == "the boat"
    assert others["item_hotwords"]["calls/a.wav"] == {"the boat": None}
    (item,) = others["items"]
    assert (item.id, toy.decoder().decode(item.emissions).text) == ("a", "the boat")


def test_hits_alignments_hotwords_and_errors_are_whole(others):
    assert [(x.text, x.start, x.end) for x in others["hits"]] == [("the", 0, 5)]
    words = others["alignment"].words
    assert [x[:3] for x in words] == [("The", 0, 5), ("boat!", 8, 15)]
    assert others["hotword"] == ctc.Hotword("Café™", 2.0, ["kafe"])
    assert isinstance(others["error"], ctc.FormatError)
    assert str(others["error"]) == "damaged"


def test_a_decoder_with_pyctcdecodes_interface_has_its_model():
    decoder = pickle.loads((FOLDER / "pyctcdecode.pickle").read_bytes())
    assert decoder.decode(toy.speak("the ?oat")) == "the boat"
    decoder.reset_params(alpha=0.0)
    assert decoder.decode(toy.speak("the ?oat")) == "the coat"
