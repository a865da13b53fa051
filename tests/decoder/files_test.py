"""Decoder files and pickles. The files in testdata must open in every release."""

import pathlib
import pickle

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import oracle
from tests.support.oracle import LETTERS

TESTDATA = pathlib.Path(__file__).with_name("testdata")
# What the frozen decoders were made with, apart from their model.
OPTIONS = {
    "blank": 0,
    "word_boundary": " ",
    "joiner": "",
    "direction": "ltr",
    "frame_rate": None,
    "language": None,
    "lm_unit": "word",
    "lm_weight": 0.75,
    "word_bonus": 0.25,
    "unknown_penalty": 1.5,
    "vocabulary": ["the", "cat", "cut", "mat", "okonkwo"],
    "vocabulary_allows": (),
    "pattern": None,
    "lexicon": None,
    "hotwords": {"the cat": 2.0, "mat": None},
    "hotword_weight": 3.0,
    "beam_width": 9,
    "beam_margin": 12.0,
    "label_selection_size": 6,
    "label_selection_margin": 8.0,
    "input_type": "logits",
}
SPOKEN = oracle.speak([*"the c", {"u": 0.6, "a": 0.4}, *"t mat"])


def options_without_model(decoder):
    return {name: value for name, value in decoder.options.items() if name != "lm"}


def through_file(decoder, folder):
    decoder.save(folder / "é.ctc")
    return ctc.Decoder.load(folder / "é.ctc")


@pytest.mark.parametrize(
    "copy", [through_file, lambda d, _: pickle.loads(pickle.dumps(d))]
)
@pytest.mark.parametrize(
    "make",
    [
        lambda: ctc.Decoder(LETTERS),
        lambda: ctc.Decoder(LETTERS, word_boundary=None, hotwords=["cat"]),
        lambda: ctc.Decoder(LETTERS, lm=oracle.word_model(), **OPTIONS),
        lambda: ctc.Decoder(
            [*"".join(LETTERS).upper(), "?"],
            blank=-1,
            lm=ctc.LanguageModel.build(oracle.SENTENCES, unit="label"),
            lm_unit="label",
        ),
    ],
)
def test_saved_equals_loaded(copy, make, tmp_path):
    decoder = make()
    loaded = copy(decoder, tmp_path)
    emissions = oracle.mumble(np.random.default_rng(0))
    assert loaded.labels == decoder.labels
    assert options_without_model(loaded) == options_without_model(decoder)
    assert loaded.decode_nbest(emissions, 5) == decoder.decode_nbest(emissions, 5)


def test_a_decoder_file_opens_as_a_model_but_not_the_reverse(tmp_path):
    lm = oracle.word_model()
    ctc.Decoder(LETTERS, lm=lm).save(tmp_path / "a.ctc")
    assert ctc.LanguageModel.load(tmp_path / "a.ctc").score("cat") == lm.score("cat")
    lm.save(tmp_path / "a.lm")
    with pytest.raises(ctc.FormatError, match="language model, not a decoder"):
        ctc.Decoder.load(tmp_path / "a.lm")
    ctc.Decoder(LETTERS).save(tmp_path / "plain.ctc")
    with pytest.raises(ctc.FormatError, match=r"plain\.ctc.*no language model"):
        ctc.LanguageModel.load(tmp_path / "plain.ctc")


def test_a_missing_file_or_folder_is_an_os_error(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        ctc.Decoder.load(tmp_path / "absent.ctc")
    with pytest.raises(FileNotFoundError, match="absent"):
        ctc.Decoder(LETTERS).save(tmp_path / "absent" / "a.ctc")


def test_files_of_format_1_still_open():
    pickled, stored_result = pickle.loads((TESTDATA / "cats_v1.pickle").read_bytes())
    for decoder in (ctc.Decoder.load(TESTDATA / "cats_v1.ctc"), pickled):
        assert decoder.labels == LETTERS
        assert options_without_model(decoder) == OPTIONS
        best = decoder.decode(SPOKEN)
        assert best.text == stored_result.text == "the cat mat"
        assert best.hotword_score == stored_result.hotword_score == 5
        assert best.score == pytest.approx(stored_result.score, 1e-5)
        assert [w[:3] for w in best.words] == [w[:3] for w in stored_result.words]


@pytest.mark.parametrize(
    ("name", "bonus_without_model"),
    [
        ("cats_v1.ctc", 0.25),
        ("v2/kenlm.ctc", 0.6),  # Given, though the default is the same.
        ("v2/default_bonus.ctc", 0),
        ("v2/default_bonus_unspaced.ctc", 0),  # This default is 1.1.
    ],
)
def test_an_old_file_tells_whether_its_bonus_follows_the_model(
    name, bonus_without_model, tmp_path
):
    old = ctc.Decoder.load(TESTDATA / name)
    new = through_file(old, tmp_path)
    assert options_without_model(new) == options_without_model(old)
    for decoder in (old, new):
        bonus = decoder.with_options(lm=None).options["word_bonus"]
        assert bonus == bonus_without_model


def test_every_file_has_the_newest_version(tmp_path):
    ctc.Decoder(LETTERS).save(tmp_path / "a.ctc")
    oracle.word_model().save(tmp_path / "a.lm")
    assert [path.read_bytes()[8] for path in tmp_path.iterdir()] == [3, 3]
