"""Labels, references and hotwords, as people save them."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest

from tensorflow_addons_like.cli import _phrases, _references, _text

LABELS = ["<pad>", "|", "a", "é", "7", '"', ","]
VOCABULARY = {label: i for i, label in reversed(list(enumerate(LABELS)))}
SAVED = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: f"{text}\n\n".encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def write(name, text):
    Path(name).write_text(text, "utf-8")
    return name


@pytest.fixture
def decode(tfal, speak):
    np.save("x.npy", speak('a7 "é,', LABELS))
    return lambda flags: tfal(f"decode x.npy --labels {flags}")


DECODED = (0, 'x\ta7 "é,\n', "")


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (json.dumps(LABELS), ""),
        (json.dumps(VOCABULARY, indent=1), ""),
        (json.dumps({"eng": VOCABULARY}), ""),
        (json.dumps(dict(enumerate(LABELS))), ""),
        (json.dumps({"model": {"vocab": [[x, -1.5] for x in LABELS]}}), ""),
        ('<pad>\n \na\né\n7\n"\n,\n', ""),
        ('\n \na\né\n7\n"\n,', ""),
        ('label\n<pad> \n\n  \n|\na\né\n7\n"\n,', ""),
        ('-\n|\na\né\n7\n"\n,', "--blank 0"),
        ('# One a line.\n \na\né\n7\n"\n,', "--add-blank first"),
        ('<blk> 0\n  1\né 3\na 2\n7 4\n" 5\n, 6\n#0 7', ""),
        ('| 1\na 2\né 3\n7 4\n" 5\n, 6', "--add-blank first"),
        ('token,id\n<pad>,0\n|,1\na,2\né,3\n7,4\n"""",5\n",",6', ""),
        ('0\t<pad>\n1\t|\n2\ta\n3\té\n4\t7\n5\t"\n6\t,', ""),
    ],
)
def test_labels(decode, text, flags, save):
    Path("labels").write_bytes(save(text))
    assert decode(f"labels {flags}") == DECODED


def test_the_blank_may_be_added_last(tfal):
    np.save("x.npy", np.eye(3)[[0, 2, 0, 1]])
    write("ab", "a\nb\n")
    assert tfal("decode x.npy --labels ab --add-blank last").out == "x\taab\n"


def test_a_model_folder(decode):
    Path("model").mkdir()
    files = {
        "vocab": {"deu": {"_": 0, "/": 1, "a": 2, "é": 3, "7": 4, '"': 5}, "eng": {}},
        "added_tokens": {",": 6, "<s>": 7},
        "config": {"vocab_size": 7, "pad_token_id": 0},
        "tokenizer_config": {"word_delimiter_token": "/", "target_lang": "deu"},
    }
    for name, value in files.items():
        write(f"model/{name}.json", json.dumps(value))
    assert decode("model") == DECODED


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("l.json", '[\n"a"\n"b"]', "l.json, line 3: not JSON"),
        ("l.json", '["a", 1]', "label 1 is '1', and not a string"),
        ("l.json", '{"a": 0, "a": 1}', "'a' is there twice"),
        ("l.json", '{"a": 0, "b": 0}', "the index 0 of 'b' is taken"),
        ("l.json", '{"a": 0, "b": null}', "'b' maps to null"),
        ("l.json", '{"a": {}, "b": {}}', "labels for 2 languages"),
        ("l.json", "[" * 100_000, "nested too deeply"),
        ("l.txt", "", "there are no labels"),
        ("l.txt", "a\nb\n", "--add-blank first"),
        ("l.txt", "a\n\nb\n", "line 2: an empty line"),
        ("l.txt", "e 9120\nt 7001\n", "must be class indices"),
        ("l.txt", "<pad>\na b\n", "line 2: 'a b' is neither"),
        ("l.txt", "<pad>\na\n", "7 classes, but there are 2 labels"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_labels(decode, name, text, message):
    status, out, err = decode(write(name, text))
    assert (status, out) == (1, "")
    assert message in err


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("a\ncafé".encode("cp1252"), "line 2: not UTF-8"),
        (b"a\n" + b"b" * (2**20 + 1), "line 2: past the limit of 1 MiB"),
        ("a\nb".encode("utf-16")[:-1], "utf-16 text is damaged"),
    ],
    ids=["cp1252", "long", "cut"],
)
def test_what_is_not_text(tmp_path, data, message):
    (tmp_path / "x").write_bytes(data)
    with pytest.raises(ValueError, match=message):
        list(_text.read_lines(str(tmp_path / "x")))


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    "text",
    [
        'a\t"Oh," he said\nb\t\nc\tgo; now',
        'a  "Oh," he said\n\nb\nc go; now ',
        'a.wav\t"""Oh,"" he said"\t\nb.wav\t\t\nc.wav\t"go;\nnow"\t',
        'a,"""Oh,"" he said"\nb,\nc,go; now',
        'Take 2\nText;Speaker;ID\n"""Oh,"" he said";1;a\n;2;b\n"go; now";1;c',
    ],
)
def test_references(tmp_path, text, save):
    (tmp_path / "refs").write_bytes(save(text))
    references = _references.References(str(tmp_path / "refs"))
    texts = [references[id] for id in ("a", "b", "folder/c")]
    assert texts == ['"Oh," he said', "", "go; now"]


def test_a_quotation_across_references_joins_none(tmp_path):
    references = _references.References(str(write(tmp_path / "r", 'a\t"so\nb\tlong"')))
    assert [references["a"], references["b"]] == ['"so', 'long"']


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tone\na\ttwo", "line 2: 'a' has another text"),
        ("a\tone\nb\t3.5\ttwo", "line 2: 3 columns"),
        ("a\tone\n\ttwo", "line 2: there is no id"),
        ("a\nb\n", "no id has a text"),
    ],
)
def test_bad_references(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        _references.References(str(write(tmp_path / "r", text)))


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    "text",
    [
        "new york\t2.5\n\nskomer\nel nino\t-1",
        "# Places\nnew york 2,5\nskomer \nel nino -1",
        "Phrase;Weight\nnew york;2,5\nskomer;\nel nino;-1",
        '"new york","2,5"\n"skomer",\nel nino,-1',
        "new york :2.5\nskomer\nel nino:-1",
    ],
)
def test_hotwords(tmp_path, text, save):
    (tmp_path / "h").write_bytes(save(text))
    hotwords = _phrases.read_hotwords(str(tmp_path / "h"), ["a"])
    assert hotwords == {"new york": 2.5, "skomer": None, "el nino": -1}


def test_a_number_that_may_be_part_of_a_hotword(tmp_path, capsys):
    path = str(write(tmp_path / "h", "skomer\nroute 66\napollo 13\t4"))
    assert _phrases.read_hotwords(path, ["a", "6"])["route 66"] is None
    assert (
        "line 2: the number in 'route 66' is taken as part" in capsys.readouterr().err
    )
    assert _phrases.read_hotwords(path, ["a"])["route"] == 66
    assert "is taken as a weight" in capsys.readouterr().err
    with pytest.raises(ValueError, match="line 1: the weight 'high' is not a number"):
        _phrases.read_hotwords(str(write(tmp_path / "h", "a\thigh")), ["a"])


def test_a_vocabulary_may_be_a_lexicon(tfal, speak):
    np.save("x.npy", np.logaddexp(speak("cat"), speak("cut") - 1))
    write("lexicon", "cut c u t |\ndog d o g |\n")
    assert tfal("decode x.npy").out == "x\tcat\n"
    assert tfal("decode x.npy --vocabulary lexicon").out == "x\tcut\n"
