import collections
import copy
import itertools
import json
import math
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tensorflow_addons_like.compat import pyctcdecode
from tensorflow_addons_like.compat.pyctcdecode import language_model

pytestmark = pytest.mark.filterwarnings("error")

# pyctcdecode 0.5.0 wrote this folder, with alpha=0.7 and beta=1.0.
SAVED = Path(__file__).parent / "testdata/saved_by_pyctcdecode"
ARPA = SAVED / "language_model/animals.arpa"
LABELS = ["<pad>", "<unk>", "|", *"acdeghot"]


def speak(*frames, labels=LABELS):
    """A frame is a label or their probabilities, and a blank frame follows each."""
    rows = np.full((2 * len(frames), len(labels)), 1e-6)
    rows[1::2, labels.index("<pad>")] = 1
    for row, frame in zip(rows[::2], frames, strict=True):
        for label, share in ({frame: 1} if isinstance(frame, str) else frame).items():
            row[labels.index(label)] = share
    return np.log(rows / rows.sum(axis=1, keepdims=True))


COT = speak(*"the|c", {"o": 0.6, "a": 0.4}, "t")


@pytest.fixture
def decoder():
    return pyctcdecode.build_ctcdecoder(LABELS, ARPA)


# The right side is what pyctcdecode 0.5.0 gives.
@pytest.mark.parametrize(
    ("labels", "expected", "is_bpe"),
    [
        (["a", " "], ["a", " ", ""], False),
        (["[PAD]", "|", "[UNK]", "_", "<s>"], ["", " ", "⁇", "_", "<s>"], False),
        (["_", "|", " "], ["", "|", " "], False),
        (["<unk>", "▁a", "b", "_"], ["▁⁇▁", "▁a", "b", "_", ""], True),
        (["<pad>", "a", "##b", "[CLS]"], ["", "▁a", "b", "[CLS]"], True),
    ],
)
def test_alphabets(labels, expected, is_bpe):
    alphabet = pyctcdecode.Alphabet.build_alphabet(labels)
    assert json.loads(alphabet.dumps()) == {"labels": expected, "is_bpe": is_bpe}


@pytest.mark.parametrize(
    ("labels", "said", "text"),
    [
        (LABELS, ["a", "<unk>", "|", "|", "t", "|"], "a⁇ t"),
        (["<pad>", "<unk>", "▁a", "b"], ["▁a", "b", "<unk>", "b", "▁a"], "ab ⁇ b a"),
        (["<pad>", "a", "##b"], ["a", "##b", "a"], "ab a"),
        (["<pad>", "a", "|", " "], ["a", "|", "a", " ", "a"], "a|a a"),
        (["<pad>", "北", "京"], ["北", "京"], "北京"),
        (["<pad>", "[PAD]", "a", "|"], ["a", "[PAD]", "a"], "aa"),
    ],
)
def test_texts(labels, said, text):
    assert (
        pyctcdecode.build_ctcdecoder(labels).decode(speak(*said, labels=labels)) == text
    )


def test_beams_are_its_tuples():
    beams = pyctcdecode.build_ctcdecoder(LABELS).decode_beams(np.exp(COT))
    assert [beam[:3] for beam in beams] == [
        ("the cot", None, [("the", (0, 5)), ("cot", (8, 13))]),
        ("the cat", None, [("the", (0, 5)), ("cat", (8, 13))]),
    ]
    scores = [beam[3:] for beam in beams]
    np.testing.assert_allclose(np.exp(scores), [[0.6, 0.6], [0.4, 0.4]], atol=1e-3)


def test_beams_are_a_plain_list():
    # orjson and pydantic read a list's memory, and so pass by a subclass's methods.
    decoder = pyctcdecode.build_ctcdecoder(LABELS)
    for beams in decoder.decode_beams(COT), *decoder.decode_beams_batch(None, [COT]):
        assert type(beams) is list and len(beams) == 2


@pytest.mark.parametrize("floor", [0, -0.5, -1.5, -3])
@pytest.mark.parametrize("seed", range(3))
def test_token_min_logp_is_a_floor_for_every_label(floor, seed):
    labels = ["", "a", "b"]
    frames = np.log(np.random.default_rng(seed).dirichlet([1] * 3, 5))
    allowed = [{row.argmax(), *np.flatnonzero(row >= floor)} for row in frames]
    sums = collections.Counter()
    for path in itertools.product(*allowed):
        text = "".join(labels[label] for label, _ in itertools.groupby(path))
        sums[text] += math.exp(frames[range(5), path].sum())
    decoder = pyctcdecode.build_ctcdecoder(labels)
    options = {"token_min_logp": floor, "beam_prune_logp": -math.inf}
    beams = decoder.decode_beams(frames, **options)
    assert {x[0]: math.exp(x[3]) for x in beams} == pytest.approx(sums, rel=1e-4)
    batch = [frames, frames[:0]]
    assert decoder.decode_batch(None, batch, **options) == [beams[0][0], ""]
    assert decoder.decode(frames, **options) == beams[0][0]
    assert len(decoder.decode_beams_batch(None, batch, **options)[0]) == len(sums)


# The texts are what pyctcdecode 0.5.0 gives.
@pytest.mark.parametrize(
    ("said", "model", "texts"),
    [
        ("c?t|the|", None, ["cot the"]),
        ("c?t|the", None, ["cot the", "cat the"]),
        ("c?t|the|d?g", None, ["cot the dog", "cot the dag"]),
        ("c?t|the|dog", ARPA, ["cat the dog"]),
        ("the|c?t|", ARPA, ["the cat", "the cot"]),
    ],
)
def test_prune_history(said, model, texts):
    decoder = pyctcdecode.build_ctcdecoder(LABELS, model, alpha=0.1)
    logits = speak(*({"o": 0.6, "a": 0.4} if x == "?" else x for x in said))
    assert [x[0] for x in decoder.decode_beams(logits, prune_history=True)] == texts
    (beams,) = decoder.decode_beams_batch(None, [logits], prune_history=True)
    assert [x[0] for x in beams] == texts
    assert len(decoder.decode_beams(logits)) == 2 ** said.count("?")


def test_weights_mean_the_same(decoder):
    text, _, _, acoustic, total = decoder.decode_beams(COT)[0]
    lm_score = ctc.LanguageModel.load(ARPA).score("the cat")
    assert text == decoder.decode(COT) == "the cat"
    assert total == pytest.approx(acoustic + 0.5 * lm_score + 1.5 * 2, abs=1e-4)
    decoder.reset_params(alpha=0.0)
    assert decoder.decode(COT) == "the cot"
    decoder.model_container[decoder._model_key].alpha = 0.5
    assert decoder.decode(COT) == "the cat"


def test_a_harsher_offset_costs_what_it_adds(decoder):
    before = decoder.decode_beams(speak(*"cot"))[0][4]
    decoder.reset_params(unk_score_offset=-12.0)
    after = decoder.decode_beams(speak(*"cot"))[0][4]
    assert before - after == pytest.approx(0.5 * 2 * math.log(10), abs=1e-4)


@pytest.mark.parametrize(
    "options", [{"beam_width": 1}, {"beam_prune_logp": -0.1}, {"token_min_logp": -0.1}]
)
def test_pruning(options):
    decoder = pyctcdecode.build_ctcdecoder(LABELS)
    assert len(decoder.decode_beams(COT, **options)) == 1
    assert len(decoder.decode_beams(COT)) == 2


def test_hotwords():
    decoder = pyctcdecode.build_ctcdecoder(LABELS)
    assert decoder.decode(COT, hotwords=iter(["cat", " "])) == "the cat"
    assert decoder.decode(COT, hotwords=["cat"], hotword_weight=0.1) == "the cot"
    assert decoder.decode(COT, hotwords=[]) == "the cot"


def test_batches(decoder):
    batch = [COT, speak(*"dog"), COT[:0]]
    assert decoder.decode_batch(None, batch) == ["the cat", "dog", ""]
    assert decoder.decode_beams_batch(pool=None, logits_list=batch) == [
        [(beam[0], *beam[2:]) for beam in decoder.decode_beams(item)] for item in batch
    ]


def test_what_is_not_honoured_warns(decoder):
    state = decoder.decode_beams(COT)[0][1]
    with pytest.warns(UserWarning, match="lm_start_state"):
        decoder.decode(COT, lm_start_state=state)
    for option in ({"lm_score_boundary": False}, {"unk_score_offset": 0.0}):
        with pytest.warns(UserWarning, match=next(iter(option))):
            pyctcdecode.build_ctcdecoder(LABELS, ARPA, **option)
    with pytest.warns(UserWarning, match="unigrams has 1 words"):
        pyctcdecode.build_ctcdecoder(LABELS, ARPA, ["cat"])


def test_mistakes(decoder):
    with pytest.raises(ValueError, match="classes"):
        decoder.decode(COT[:, 1:])
    with pytest.raises(ValueError, match="beam_prune_logp"):
        decoder.decode(COT, beam_prune_logp=10)
    with pytest.raises(ValueError, match="alpha"):
        decoder.reset_params(alpha="0.5")
    with pytest.raises(ValueError, match="duplicate"):
        pyctcdecode.build_ctcdecoder(["a", "a"])
    with pytest.raises(TypeError, match="language_model must be"):
        pyctcdecode.BeamSearchDecoderCTC(decoder._alphabet, object())


def test_copies_carry_the_model_and_the_last_frees_it():
    decoder = pyctcdecode.build_ctcdecoder(LABELS, ARPA)
    copies = [pickle.loads(pickle.dumps(decoder)), copy.deepcopy(decoder)]
    key = decoder._model_key
    del decoder
    assert key not in pyctcdecode.BeamSearchDecoderCTC.model_container
    assert [one.decode(COT) for one in copies] == ["the cat"] * 2


def test_reads_and_writes_its_folder(tmp_path):
    decoder = pyctcdecode.BeamSearchDecoderCTC.load_from_dir(SAVED)
    assert decoder.decode(COT) == "the cat"
    decoder.save_to_dir(tmp_path)
    names = [str(path.relative_to(SAVED)) for path in sorted(SAVED.rglob("*.*"))]
    assert [
        str(x.relative_to(tmp_path)) for x in sorted(tmp_path.rglob("*.*"))
    ] == names
    for name in (name for name in names if not name.endswith(".arpa")):
        assert (tmp_path / name).read_text() == (SAVED / name).read_text()
    again = pyctcdecode.BeamSearchDecoderCTC.load_from_dir(tmp_path)
    assert again.decode_beams(COT) == decoder.decode_beams(COT)
    assert ctc.Decoder.from_pretrained(tmp_path).options["lm_weight"] == pytest.approx(
        0.7
    )
    with pytest.raises(FileExistsError):
        decoder.save_to_dir(tmp_path)


@pytest.mark.parametrize("name", ["probing.bin", "trie-no-words.bin"])
def test_a_kenlm_binary_travels_unchanged(tmp_path, name):
    files = Path(ctc.__file__).parent / "lm/testdata/kenlm"
    words = language_model.load_unigram_set_from_arpa(files / "model.arpa")
    labels = ["<pad>", " ", *sorted(set("".join(words)))]
    decoder = pyctcdecode.build_ctcdecoder(labels, files / name, words)
    decoder.save_to_dir(tmp_path)
    saved = tmp_path / "language_model" / name
    assert saved.read_bytes() == (files / name).read_bytes()
    logits = speak(*max(words), labels=labels)
    again = pyctcdecode.BeamSearchDecoderCTC.load_from_dir(tmp_path)
    text = pyctcdecode.build_ctcdecoder(labels, files / "model.arpa")
    total = text.decode_beams(logits)[0][4]
    assert again.decode_beams(logits)[0][4] == pytest.approx(total, abs=1e-4)


def test_a_compiled_model_is_saved_as_kenlm_reads_it(tmp_path):
    ctc.LanguageModel.load(ARPA).save(tmp_path / "en.lm")
    pyctcdecode.build_ctcdecoder(LABELS, tmp_path / "en.lm").save_to_dir(
        tmp_path / "out"
    )
    folder = tmp_path / "out/language_model"
    assert (folder / "en.lm.arpa").read_text().lstrip().startswith("\\data\\")
    assert {"cat", "dog"} < set((folder / "unigrams.txt").read_text().split())


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("alphabet.json", '["a"]', "alphabet.json: an alphabet needs"),
        ("language_model/attrs.json", "{", "attrs.json: "),
        ("language_model/attrs.json", '{"alpha": 1}', "attrs.json: it must hold"),
        (
            "language_model/attrs.json",
            json.dumps(dict.fromkeys(pyctcdecode.LanguageModel.JSON_ATTRS)),
            "attrs.json: alpha is null",
        ),
        ("language_model/other.arpa", "", "animals.arpa and other.arpa"),
    ],
)
def test_a_damaged_folder(tmp_path, name, text, message):
    shutil.copytree(SAVED, tmp_path / "a", copy_function=shutil.copyfile)
    (tmp_path / "a" / name).write_text(text)
    with pytest.raises(ValueError, match=message):
        pyctcdecode.BeamSearchDecoderCTC.load_from_dir(tmp_path / "a")


def test_several_models(decoder):
    parts = [
        pyctcdecode.LanguageModel(ctc.LanguageModel.build([text] * 3), alpha=alpha)
        for text, alpha in (("the dog", 0.2), ("the cat", 0.8))
    ]
    mixed = pyctcdecode.BeamSearchDecoderCTC(
        decoder._alphabet, language_model.MultiLanguageModel(parts)
    )
    assert mixed.decode(COT) == "the cat"
    assert mixed.decode(speak("d", {"a": 0.6, "o": 0.4}, "g")) == "dog"


def test_install_is_opt_in():
    code = f"""
import sys
from tensorflow_addons_like.compat import pyctcdecode as ours
assert "pyctcdecode" not in sys.modules
ours.install()
import importlib.metadata, kenlm, pyctcdecode.constants
assert importlib.metadata.version("pyctcdecode") == "0.5.0"
from pyctcdecode.decoder import build_ctcdecoder
assert build_ctcdecoder is ours.build_ctcdecoder
assert pyctcdecode.LanguageModel(kenlm.Model({str(ARPA)!r})).order == 2
"""
    subprocess.run([sys.executable, "-c", code], check=True)
