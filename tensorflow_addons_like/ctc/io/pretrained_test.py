"""`Decoder.from_pretrained`. cli/toolkits_test.py has each toolkit's files."""

import json

import pytest

from tensorflow_addons_like import ctc

load = ctc.Decoder.from_pretrained


@pytest.fixture
def folder(tmp_path):
    """As pyctcdecode's save_to_dir leaves it."""
    (inner := tmp_path / "language_model").mkdir()
    (tmp_path / "alphabet.json").write_text(
        '{"labels": [" ", "a", ""], "is_bpe": false}'
    )
    (inner / "attrs.json").write_text(
        '{"alpha": 0.7, "beta": 2, "score_boundary": true}'
    )
    (inner / "unigrams.txt").write_text("a\naa\n")
    ctc.LanguageModel.build(["a aa"], 2).save_arpa(inner / "2gram.arpa")
    return tmp_path


def weights(decoder):
    options = decoder.options
    return (
        options["lm"] and options["lm"].order,
        options["lm_weight"],
        options["word_bonus"],
    )


def test_a_folders_model_comes_with_its_weights(folder):
    assert load(folder).labels == ctc.io.read_labels(folder) == [" ", "a", ""]
    assert weights(load(folder)) == (2, 0.7, 2)
    assert weights(load(folder, lm_weight=0.1)) == (2, 0.1, 2)
    assert weights(load(folder, lm=None)) == (None, 0.6, 0)
    assert weights(load(folder, lm=ctc.LanguageModel.build(["a"]))) == (3, 0.6, 0.3)


def test_a_binary_of_any_name_comes_before_its_arpa_file(folder):
    ctc.LanguageModel.build(["a"], 4).save(folder / "language_model/big.klm")
    (folder / "language_model/attrs.json").write_text('{"score_boundary": false}')
    with pytest.warns(UserWarning, match="score_boundary in attrs.json .* is unused"):
        assert weights(load(folder)) == (4, 0.6, 0.3)


def test_a_binary_may_be_named_after_its_arpa_file(folder):
    ctc.LanguageModel.build(["a"], 4).save(folder / "language_model/2gram.arpa.bin")
    assert weights(load(folder)) == (4, 0.7, 2)


def test_a_doubtful_model_is_refused(folder):
    (folder / "language_model/3gram.arpa").touch()
    with pytest.raises(
        ValueError, match=r"2gram\.arpa or 3gram\.arpa may be the model"
    ):
        load(folder)


def test_a_saved_decoder(folder):
    load(folder).save(path := folder / "saved")
    assert weights(load(path, word_bonus=1)) == (2, 0.7, 1)
    with pytest.raises(ValueError, match="a saved decoder, whose labels are complete"):
        load(path, add_blank="last")


@pytest.mark.parametrize(
    ("value", "arguments", "message"),
    [
        (["a", "b"], {}, 'blank=INDEX or.*add_blank="first"'),
        (["a", "b"], {"add_blank": 0}, "add_blank must be"),
        (["a", ""], {"language": "xx"}, "no rules for numbers.*'xx'.* en, "),
        ({"fra": {}, "eng": {}}, {"language": "fr"}, "language=NAME, such as fra$"),
    ],
)
def test_errors_name_arguments(tmp_path, value, arguments, message):
    (tmp_path / "labels.json").write_text(json.dumps(value))
    with pytest.raises(ValueError, match=message):
        load(tmp_path / "labels.json", **arguments)


@pytest.mark.parametrize("pieces", ["▁ā č ▁ņ", "▁ư ơ ▁đ ế"])
def test_accented_letters_are_not_taken_for_icefalls_bytes(tmp_path, pieces):
    (tmp_path / "labels.json").write_text(json.dumps(["", *pieces.split()]))
    assert load(tmp_path).labels == ["", *pieces.split()]


def test_a_phoneme_tokenizer_has_a_joiner_and_weights_are_auto(tmp_path):
    (tmp_path / "vocab.json").write_text('{"<pad>": 0, "h": 1, "o": 2}')
    settings = {"tokenizer_class": "Wav2Vec2PhonemeCTCTokenizer"}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(settings))
    decoder = load(tmp_path)
    assert decoder.decode([[0, 1, 0], [0, 0, 1]]).text == "h o"
    assert decoder.options["hotword_weight"] == "auto"


def test_a_path_is_not_taken_for_its_letters(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert ctc.Decoder("-ab.cd", blank=0).labels == list("-ab.cd")
    (tmp_path / "-ab.cd").touch()
    with pytest.raises(ValueError, match=r"names a file or folder; .*read_labels"):
        ctc.Decoder("-ab.cd", blank=0)
