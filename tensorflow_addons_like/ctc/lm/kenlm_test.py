"""KenLM's binary files. testdata/kenlm/make.py says how ours were made."""

import csv
import gzip
import io
import itertools
import json
import math
import os
import pathlib
import pickle
import struct
import sys
import threading

import numpy as np
import pytest
import tqdm

from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc.lm import _language_model

FOLDER = pathlib.Path(__file__).parent / "testdata/kenlm"
with open(FOLDER / "scores.tsv", encoding="utf-8") as file:
    KENLM_SCORES = list(csv.reader(file, delimiter="\t"))
NAMES = sorted({name for name, _, _ in KENLM_SCORES})
# These hold model.arpa, whose </s> is there twice, without loss.
EXACT = ["probing", "probing-no-words", "trie", "trie-no-words", "trie-compressed"]
WORDS = ["one", "two", "three", "four", "thé", "茶", "seventeenth"]
WORDS += ["a_word_past_16_bytes"]
SENTENCES = [list(x) for x in itertools.product([*WORDS, "x"], repeat=4)]
ARPA = ctc.LanguageModel.load(FOLDER / "model.arpa")
LABELS = ["", " ", *sorted(set("".join(WORDS)))]


def load(name, words=WORDS):
    return ctc.LanguageModel.load(FOLDER / f"{name}.bin", words=words)


def scores(model):
    return np.array([model.score(sentence) for sentence in SENTENCES])


def assert_same_scores(a, b):
    np.testing.assert_allclose(scores(a), scores(b), rtol=1e-6)


@pytest.fixture
def load_data(tmp_path):
    def load_data(data, **options):
        (tmp_path / "file").write_bytes(data)
        return ctc.LanguageModel.load(tmp_path / "file", **options)

    return load_data


def mumble(seed, words=12):
    """Logits in which each word is about as likely as another."""
    rng = np.random.default_rng(seed)
    said = np.zeros((words, 12, len(LABELS)))
    for frames in said:
        for word in rng.choice(WORDS[:6], 2):
            classes = [x for letter in word for x in (LABELS.index(letter), 0)]
            silence = [0] * (10 - len(classes))
            frames[range(12), [*classes, *silence, 1, 0]] = 6
    return (said + rng.normal(size=said.shape)).reshape(-1, len(LABELS))


@pytest.mark.parametrize(("name", "sentence", "log10"), KENLM_SCORES)
def test_scores_are_kenlms(name, sentence, log10):
    expected = float(log10) * math.log(10)
    assert load(name).score(sentence) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", EXACT)
def test_a_file_is_the_model_that_it_was_built_from(name):
    model = load(name)
    assert_same_scores(model, ARPA)
    assert (model.order, model.counts[0]) == (4, 11)
    assert all(word in model for word in [*WORDS, "<s>", "</s>"])
    assert not any(word in model for word in ["x", "", "<unk>", "One"])


@pytest.mark.parametrize("name", NAMES)
def test_conversion_keeps_every_score(name, tmp_path):
    model = load(name)
    compiled = model.compile()
    assert_same_scores(compiled, model)
    assert compiled.compile() is compiled
    compiled.save(tmp_path / "compiled")
    assert (tmp_path / "compiled").read_bytes().count(b"lm.slots") == 1
    model.save_arpa(tmp_path / "arpa")
    assert_same_scores(ctc.LanguageModel.load(tmp_path / "arpa"), model)


@pytest.mark.parametrize("name", EXACT)
@pytest.mark.parametrize("options", [{}, {"beam_margin": -1, "hotwords": ["two one"]}])
def test_decoding_is_that_of_our_own_format(name, options):
    ours, theirs = (ctc.Decoder(LABELS, lm=x, **options) for x in (ARPA, load(name)))
    batch = [mumble(seed) for seed in range(10)]
    expected = ours.decode_batch(batch)
    plain = ctc.Decoder(LABELS).decode_batch(batch)
    assert [x.text for x in expected] != [x.text for x in plain]
    for a, b in zip(theirs.decode_batch(batch, num_threads=4), expected, strict=True):
        assert (a.text, a.lm_score) == (b.text, pytest.approx(b.lm_score))


@pytest.mark.parametrize("name", ["probing", "quantised-compressed", "trie-no-words"])
def test_it_travels_as_it_is(name, tmp_path):
    model = load(name)
    decoder = ctc.Decoder(LABELS, lm=model)
    for thing, path in (model, tmp_path / "lm"), (decoder, tmp_path / "ctc"):
        thing.save(path)
        assert (FOLDER / f"{name}.bin").read_bytes() in path.read_bytes()
        assert_same_scores(ctc.LanguageModel.load(path), model)
    assert_same_scores(pickle.loads(pickle.dumps(model)), model)
    for copy in ctc.Decoder.load(tmp_path / "ctc"), pickle.loads(pickle.dumps(decoder)):
        assert copy.decode(mumble(0)) == decoder.decode(mumble(0))


def test_what_cannot_be_mapped_is_copied(load_data, tmp_path):
    data, model = (FOLDER / "trie.bin").read_bytes(), load("trie")
    assert_same_scores(load_data(gzip.compress(data), mmap=True), model)
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[data], daemon=True).start()
    assert_same_scores(ctc.LanguageModel.load(pipe, mmap=True), model)


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(WORDS).encode(),
        "\r\n".join(["other", *WORDS[::-1], ""]).encode("utf-16"),
        "".join(f"{word}\tW ER D\r" for word in WORDS * 2).encode("utf-8-sig"),
        "".join(f'"{word}";7\n' for word in WORDS).encode(),
        gzip.compress((FOLDER / "model.arpa").read_bytes()),
    ],
    ids=["list", "utf-16", "lexicon", "csv", "arpa"],
)
def test_words_from_any_file_that_has_them(text, tmp_path):
    (tmp_path / "words").write_bytes(text)
    assert_same_scores(load("trie-no-words", str(tmp_path / "words")), ARPA)


@pytest.mark.parametrize("name", ["probing-no-words", "trie-no-words"])
def test_missing_words_are_named(name):
    with pytest.raises(ctc.FormatError, match=rf"{name}.bin: .*without its 8 words"):
        load(name, None)
    with pytest.raises(ValueError, match=r"none of the given words.*letter case"):
        load(name, ["ONE", "<s>"])
    with pytest.raises(TypeError):
        load(name, [1])
    with pytest.warns(UserWarning, match="1 of the model's 8 words") as caught:
        model = load(name, iter(WORDS[1:]))
    assert caught[0].filename == __file__
    assert "one" not in model and "one" not in model.compile()
    assert model.score("two one three") == pytest.approx(ARPA.score("two x three"))
    assert_same_scores(model.compile(), model)


def scorer(name="trie-no-words", version=6, alpha=0.75, beta=1.85):
    """As DeepSpeech's generate_scorer_package writes one, but for the automaton."""
    trailer = struct.pack("<4si?dd", b"EIRT", version, False, alpha, beta)
    return (FOLDER / f"{name}.bin").read_bytes() + trailer + b"\xd6\xfd\xb2~ and so on"


@pytest.mark.parametrize("name", ["probing-no-words", "trie-no-words"])
def test_a_scorer_has_its_models_scores(name, load_data):
    assert_same_scores(load_data(scorer(name), words=WORDS), ARPA)
    with pytest.raises(ctc.FormatError, match=r"scorer .* 8 words.*words=FILE"):
        load_data(scorer(name))


def weights(decoder):
    return decoder.options["lm_weight"], decoder.options["word_bonus"]


def test_a_scorers_weights_are_a_decoders_defaults(load_data, tmp_path):
    model = load_data(scorer(), words=WORDS)
    model.save(tmp_path / "saved")
    copies = pickle.loads(pickle.dumps(model)), model.load(tmp_path / "saved")
    for lm in model, *copies:
        assert weights(ctc.Decoder(LABELS, lm=lm)) == (0.75, 1.85)
    decoder = ctc.Decoder(LABELS).with_options(lm=model)
    assert weights(pickle.loads(pickle.dumps(decoder))) == (0.75, 1.85)
    usual = weights(ctc.Decoder(LABELS, lm=ARPA))
    assert weights(decoder.with_options(lm=ARPA)) == usual
    assert weights(ctc.Decoder(LABELS, lm=model, lm_weight=0.45)) == (0.45, 1.85)
    assert weights(ctc.Decoder(LABELS, lm=model, word_bonus=0)) == (0.75, 0)
    with pytest.warns(UserWarning, match=r"lm_weight=0\.75, word_bonus=1\.85"):
        assert_same_scores(model.compile(), model)


def test_a_scorer_in_a_models_folder(tmp_path):
    (tmp_path / "labels.json").write_text(json.dumps(LABELS))
    (inner := tmp_path / "language_model").mkdir()
    (inner / "kenlm.scorer").write_bytes(scorer())
    (inner / "unigrams.txt").write_text("\n".join(WORDS), "utf-8")
    assert weights(ctc.Decoder.from_pretrained(tmp_path)) == (0.75, 1.85)
    (inner / "attrs.json").write_text('{"alpha": 0.5}')
    assert weights(ctc.Decoder.from_pretrained(tmp_path)) == (0.5, 1.85)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (scorer(version=5), "scorer has version 5"),
        (scorer(alpha=math.nan), "alpha or beta is not a number"),
        (scorer()[:-20], "cut short"),
    ],
    ids=["version", "nan", "cut"],
)
def test_a_bad_scorer_is_refused(data, cause, load_data):
    with pytest.raises(ctc.FormatError, match=cause):
        load_data(data, words=WORDS)


def test_words_in_another_encoding_get_a_warning():
    with pytest.warns(UserWarning, match=r"not UTF-8.*iconv"):
        load("latin-1")


def change(data, offset, new):
    return data[:offset] + new + data[offset + len(new) :]


DAMAGE = {
    "never finished.*build_binary": lambda x: change(
        x, 34, b"incomplete\n\0\0\0\0\0\0"
    ),
    "'format version 4'": lambda x: x.replace(b"version 5", b"version 4"),
    "text mode": lambda x: x.replace(b"\n", b"\r\n"),
    "its order is 0": lambda x: change(x, 88, b"\0"),
    "limit of 32": lambda x: change(x, 88, b"\x21"),
    "unknown structure 6": lambda x: change(x, 96, b"\6"),
    "cut short: its header calls": lambda x: change(x, 116, b"\xff" * 8),
    "'twa', is not in its vocabulary": lambda x: x.replace(b"\0two\0", b"\0twa\0"),
    "past its last word": lambda x: x + b"more",
    "past its tables": lambda x: change(x, 100, b"\0"),
}


@pytest.mark.parametrize("name", ["probing", "quantised-compressed"])
@pytest.mark.parametrize("message", DAMAGE)
def test_damage_is_named(name, message, load_data, tmp_path):
    with pytest.raises(ctc.FormatError, match=message) as caught:
        load_data(DAMAGE[message]((FOLDER / f"{name}.bin").read_bytes()))
    assert str(caught.value).startswith(f"{tmp_path / 'file'}: ")


@pytest.mark.parametrize("name", ["bare-probing", "quantised", "trie-no-words"])
def test_every_cut_is_refused(name, load_data):
    data = (FOLDER / f"{name}.bin").read_bytes()
    for size in range(8, len(data)):
        with pytest.raises(ctc.FormatError, match="cut short"):
            load_data(data[:size], words=WORDS)


@pytest.mark.parametrize("name", ["probing", "trie"])
def test_conversion_notices_damaged_tables(name, load_data):
    data = (FOLDER / f"{name}.bin").read_bytes()
    model = load_data(change(data, len(data) // 3, b"\xff" * 64))
    assert np.isfinite(scores(model)).all()
    with pytest.raises(ctc.FormatError, match=r"damaged: its \d-grams"):
        model.compile()


def test_a_long_conversion_is_announced_and_shown(monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", screen)
    bar, at_once = tqdm.tqdm, {"delay": 0, "mininterval": 0}
    monkeypatch.setattr(tqdm, "tqdm", lambda **options: bar(**options | at_once))
    monkeypatch.setattr(_language_model, "_LONG_SECONDS", 0)
    load("probing").compile(progress=False)
    assert not screen.getvalue()
    with pytest.warns(UserWarning, match=r"may take about \d+ seconds"):
        load("probing").compile()
    assert "Converting:  30%" in screen.getvalue()
