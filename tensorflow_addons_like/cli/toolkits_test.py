"""Labels as each toolkit ships them."""

import json
import tarfile
from pathlib import Path

import numpy as np
import pytest

from tensorflow_addons_like import ctc

SPECIALS = ["<pad>", "<s>", "</s>", "<unk>"]


def indexed(labels):
    return {label: i for i, label in enumerate(labels)}


@pytest.fixture
def decode(tfal):
    """Writes a folder m, and decodes the frames whose classes `path` gives."""

    def run(files, path, classes, flags="--labels m"):
        for name, value in files.items():
            Path("m", name).parent.mkdir(parents=True, exist_ok=True)
            text = value if isinstance(value, str) else json.dumps(value)
            Path("m", name).write_text(text, "utf-8")
        np.save("e.npy", 20 * np.eye(classes)[path])
        return tfal(f"decode e.npy {flags}")

    return run


PADDLE = "--labels m/dict.txt --add-blank first"


@pytest.mark.parametrize(
    ("text", "more"),
    [
        ("a\nb\n|\n", 0),
        ("a\n\nb\n|\n\n", 0),  # Spacing, as the number of classes shows.
        ("a\nb\n|\n \n", 1),
        ("a\nb\n|\n\t\nc\n\nd\n", 4),
        ("a\nb\n|\n\n", 1),
    ],
)
def test_paddle(decode, text, more):
    arguments = {"dict.txt": text}, [1, 4 + more, 2, 3, 1], 5 + more
    assert decode(*arguments, f"{PADDLE} --add-space") == (0, "e\ta b|a\n", "")


def test_paddle_without_the_space(decode):
    status, _, err = decode({"dict.txt": "a\nb\n\n"}, [1, 3, 2], 4, PADDLE)
    assert status == 1 and "--add-space" in err
    status, out, err = decode({"dict.txt": "a\n\nb\n"}, [1, 3], 4, PADDLE)
    assert (status, out) == (0, "e\tab\n")
    assert "line 2: this empty line is taken as a class" in err


@pytest.mark.parametrize("size", [7, 12])
def test_mms(decode, size):
    english = [*SPECIALS, "|", "a", "b"]
    files = {
        "vocab.json": {"eng": indexed(english), "fra": indexed([*english, "é", "ç"])},
        "config.json": {"vocab_size": size, "pad_token_id": 0},
        "tokenizer_config.json": {"target_lang": "fra"},
    }
    for flags in ("--labels m", "--labels m/vocab.json --language fra"):
        assert decode(files, [8, 5, 4, 7], 9, flags) == (0, "e\tça é\n", "")
    assert decode(files, [5, 6], 7, "--labels m --language eng").out == "e\tab\n"
    assert "pass --language NAME" in decode(files, [5], 7, "--labels m/vocab.json").err


def test_fairseq(decode):
    labels = ["<s>", "<pad>", "</s>", "<unk>", "|", "a", "b"]
    path = [5, 0, 0, 6, 0, 0, 0, 4, 0, 6]
    files = {
        "dict.ltr.txt": "| 900\na 80\nb 7\n",
        "tokenizer.json": {"model": {"vocab": indexed(labels)}},
        "config.json": {"blank_token_id": 0, "pad_token_id": 1},
    }
    for source in ("m", "m/dict.ltr.txt"):
        _, out, err = decode(files, path, 7, f"--labels {source} --format jsonl")
        assert (json.loads(out)["words"][0]["end_frame"], err) == (4, "")
    err = decode({"list.json": labels}, path, 7, "--labels m/list.json").err
    assert "<s> fills the frames" in err and "--blank 0" in err


def test_phonemes(decode):
    files = {
        "vocab.json": indexed([*SPECIALS, "h", "oʊ", "o"]),
        "tokenizer_config.json": {"tokenizer_class": "Wav2Vec2PhonemeCTCTokenizer"},
        "refs.tsv": "e\th oʊ o",
    }
    status, out, err = decode(files, [4, 5, 6], 7, "--labels m --refs m/refs.tsv")
    assert (status, out, err.count(" 0.00%")) == (0, "e\th oʊ o\n", 4)


def test_wenet(decode):
    files = {"units.txt": "<blank> 0\n<unk> 1\n▁APP 2\nLE 3\n你 4\n<sos/eos> 5\n"}
    assert decode(files, [4, 2, 3], 6) == (0, "e\t你 APPLE\n", "")


def test_icefall_bytes(decode):
    files = {"tokens.txt": "<blk> 0\n<unk> 1\n▁Ƌ 2\nţŅ 3\n▁ok 4\n#0 5\n"}
    assert decode(files, [2, 3, 4], 5) == (0, "e\t你 ok\n", "")


@pytest.mark.parametrize("source", ["m", "m/1f_vocab.txt"])
def test_nemo(decode, source):
    files = {
        "1f_vocab.txt": "t\n##he\na\n▁\n##t\n",
        "2e_tokenizer.vocab": "<unk>\t0\n▁t\t-0\nhe\t-1\n▁a\t-2\n▁\t-3\nt\t-4\n",
        "manifest.json": {"audio_filepath": "audio/e.wav", "text": "the t"},
    }
    flags = f"--labels {source} --add-blank last --refs m/manifest.json"
    status, out, err = decode(files, [1, 2, 6, 4, 5], 7, flags)
    assert (status, out, err.count(" 0.00%")) == (0, "e\tthe t\n", 4)


PIECES = "  vocabulary:\n  - <unk>\n  - ▁t\n  - he\n  - 'on'\n  - no\n"
NEMO = {
    "ctc": f"decoder:\n  num_classes: 5\n{PIECES}",
    "hybrid": "joint: {vocabulary: [x]}\naux_ctc:\n decoder:\n" + PIECES,
    "characters": "labels: &x [a, ' ', t, he, no]\ndecoder: {params: {vocabulary: *x}}",
}


def write_nemo(config, mode="w"):
    Path("model_config.yaml").write_text(config, "utf-8")
    Path("model_weights.ckpt").write_bytes(bytes(9999))
    with tarfile.open("m.nemo", mode) as archive:
        archive.add("model_weights.ckpt")
        archive.add("model_config.yaml", "./model_config.yaml")


@pytest.mark.parametrize("mode", ["w", "w:gz"])
@pytest.mark.parametrize(
    ("kind", "path", "text"),
    [
        ("ctc", [1, 2, 5, 1, 3, 4], "the tonno"),
        ("hybrid", [1, 2, 5, 1, 3, 4], "the tonno"),
        ("characters", [2, 3, 1, 4, 5, 4], "the nono"),
    ],
)
def test_a_nemo_archive(decode, mode, kind, path, text):
    write_nemo(NEMO[kind], mode)
    unpacked = {"model_config.yaml": NEMO[kind]}
    for flags in ("m.nemo", "m.nemo --add-blank last", "m"):
        assert decode(unpacked, path, 6, f"--labels {flags}") == (0, f"e\t{text}\n", "")


def test_an_archive_without_labels(decode):
    write_nemo("decoder: {vocab_size: 1}\njoint: {vocabulary: [x]}")
    assert "a transducer, and has no CTC" in decode({}, [0], 2, "--labels m.nemo").err
    Path("m.nemo").write_bytes(Path("m.nemo").read_bytes()[:5000])
    assert "not a whole .nemo archive" in decode({}, [0], 2, "--labels m.nemo").err


def inference_yml(characters, model="PP-OCRv5_mobile_rec", kind="CTCLabelDecode"):
    head = f"Global:\n  model_name: {model}\nPostProcess:\n  name: {kind}\n"
    return f"{head}  character_dict:\n" + "".join(f"  - {x}\n" for x in characters)


@pytest.mark.parametrize(
    "flags", ["m", "m/inference.yml", "m --add-blank first", "m --add-space"]
)
def test_paddles_inference_yml(decode, flags):
    files = {"inference.yml": inference_yml(["\u3000", "1", "~", "''''", "=", "y"])}
    result = decode(files, [2, 3, 0, 3, 7, 4, 5, 6], 8, f"--labels {flags}")
    assert result == (0, "e\t1~~ '=y\n", "")


def test_paddles_model_without_a_space(decode):
    files = {"inference.yml": inference_yml("ab")}
    assert decode(files, [1, 2], 3, "--labels m --add-blank first").out == "e\tab\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            inference_yml("ab", kind="NRTRLabelDecode"),
            "NRTRLabelDecode, and not by CTC",
        ),
        ("PostProcess: {name: DBPostProcess}", "there are no labels under"),
        ("a: [b", "not YAML"),
        ("[" * 2000, "not YAML"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_yaml(decode, text, message):
    status, _, err = decode({"inference.yml": text}, [0], 2)
    assert status == 1 and message in err


@pytest.mark.parametrize(
    ("kind", "text"),
    [("Wav2Vec2CTCTokenizer", "a b"), ("Wav2Vec2PhonemeCTCTokenizer", "A B")],
)
def test_do_lower_case(decode, kind, text):
    settings = {"tokenizer_class": kind, "do_lower_case": True, "pad_token": "[PAD]"}
    files = {
        "vocab.json": indexed(["|", "A", "B", "[PAD]"]),
        "tokenizer_config.json": settings,
    }
    assert decode(files, [1, 3, 0, 2], 4) == (0, f"e\t{text}\n", "")


ARABIC = "ر\nو\nن\n"


@pytest.mark.parametrize(
    ("name", "contents", "flags", "text"),
    [
        ("arabic_dict.txt", ARABIC, "--add-blank first --add-space", "نور"),
        ("arabic/dict.txt", f"{ARABIC}x", "--add-blank first", "نور"),
        (
            "inference.yml",
            inference_yml("رون", "arabic_PP-OCRv5_mobile_rec"),
            "",
            "نور",
        ),
        ("arabic/inference.yml", inference_yml("رون"), "--direction ltr", "رون"),
        ("flipped_dict.txt", ARABIC, "--add-blank first --add-space", "رون"),
        ("arabic/labels.txt", f"{ARABIC}|", "--add-blank first", "رون"),
        ("arabic/en_dict.txt", "a\nb\nc", "--add-blank first --add-space", "abc"),
    ],
)
def test_paddles_arabic_is_read_from_the_right(decode, name, contents, flags, text):
    for source in (Path("m", name), Path("m", name).parent):
        result = decode({name: contents}, [1, 2, 3], 5, f"--labels {source} {flags}")
        assert result == (0, f"e\t{text}\n", "")


@pytest.mark.parametrize("source", ["m", "m/syms.txt"])
def test_pylaia(decode, source):
    files = {"syms.txt": '<ctc> 0\n" 1\n# 2\n0 3\na 4\n| 5\n<unk> 6\n<space> 7\n'}
    result = decode(files, [4, 0, 4, 5, 1, 7, 2, 3], 8, f"--labels {source}")
    assert result == (0, 'e\taa|" #0\n', "")


def test_a_folder_with_a_language_model(decode, tfal):
    files = {
        "vocab.json": indexed(["|", "a", "b", "[PAD]"]),
        "language_model/attrs.json": {"alpha": 0.5, "beta": 1.5},
    }
    err = decode(files, [1, 2, 0, 2], 4).err
    assert "leaves m/language_model/ unused; --decoder m uses it" in err
    model = ctc.LanguageModel.build(["ab b"])
    model.save_arpa("m/language_model/3gram.arpa")
    _, out, err = tfal("decode e.npy --decoder m --format jsonl")
    expected = 0.5 * model.score("ab b") + 2 * 1.5
    assert (json.loads(out)["score"], err) == (pytest.approx(expected, abs=1e-3), "")


def test_labels_on_one_line(decode):
    flags = "--labels m/chars.txt --add-blank last"
    assert (
        decode({"chars.txt": ' !"#,01;ab'}, [8, 0, 9, 1], 11, flags).out == "e\ta b!\n"
    )
