"""Labels, references and hotwords, as people save them."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.support.saved_text import SAVED, write

LABELS = ["<pad>", "|", "a", "é", "7", '"', ","]
VOCABULARY = {label: i for i, label in reversed(list(enumerate(LABELS)))}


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
        (' aé7",', "--add-blank first"),
        ('<pad> | a é 7 " ,', ""),
        ('token,id\n<pad>,0\n|,1\na,2\né,3\n7,4\n"""",5\n",",6', ""),
        ('<pad>, 0\n|, 1\na, 2\né, 3\n7, 4\n", 5\n,, 6', ""),
        ('ID;Token;Note\n0;<pad>;x\n1; \n2;a\n3.0;é\n4;7\n5;""""\n6;,', ""),
        ('token,id\n<pad>,0\n ,1\na,2\né,3\n7,4\n",5\n,,6', ""),
        ('```text\n<pad>\n|\na\né\n7\n"\n,\n```', ""),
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
        ("l.txt", "token,id\n,0\n,1\n,2", "there are no labels"),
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


def test_a_vocabulary_may_be_a_lexicon(tfal, speak):
    np.save("x.npy", np.logaddexp(speak("cat"), speak("cut") - 1))
    write("lexicon", "cut c u t |\ndog d o g |\n")
    assert tfal("decode x.npy").out == "x\tcat\n"
    assert tfal("decode x.npy --vocabulary lexicon").out == "x\tcut\n"


def test_repeated_flags_add_up(tfal, speak):
    np.save("x.npy", np.logaddexp(speak("cat dig"), speak("cut dog") - 1))
    write("one", "cut\n")
    write("two", "dog\n")
    for flag in ("--hotwords", "--vocabulary"):
        assert tfal(f"decode x.npy {flag} one {flag} two") == (0, "x\tcut dog\n", "")
        assert "an input too" in tfal(f"decode x.npy {flag} one --output one").err


def test_a_vocabulary_of_running_text_is_told_of_the_flag(tfal, speak):
    np.save("x.npy", np.logaddexp(speak("cat"), speak("cut") - 1))
    write("text", "They made the cut, at last.\n")
    status, out, err = tfal("decode x.npy --vocabulary text")
    assert (status, out) == (0, "x\tcut\n")
    assert "is running text" in err and "pass --lm MODEL" in err


@pytest.mark.parametrize("kinds", ["punctuation numbers", "numbers,punctuation"])
def test_a_vocabulary_may_allow_more(tfal, speak, kinds):
    np.save("x.npy", speak("a, 77", LABELS))
    line = f"decode x.npy --labels {write('l.json', json.dumps(LABELS))} --vocabulary v"
    write("v", "a\n")
    assert tfal(line).out == "x\ta\n"
    assert tfal(f"{line} --vocabulary-allows {kinds}") == (0, "x\ta, 77\n", "")


def test_hotwords_for_all_items_and_for_one(tfal, speak):
    np.savez("x.npz", a=speak("nest lay wifi"), b=speak("nest lay wifi"))
    write("all", "Wi-Fi\t\twifi")
    write("own", "b.wav\tNestlé\t\tnest lay\nc\tcat")
    result = tfal(
        "decode x.npz --hotwords all --item-hotwords own --hotword-weight auto"
    )
    assert result.out == "a\tnest lay Wi-Fi\nb\tNestlé Wi-Fi\n"
    assert "own: no emissions for 1 id, such as 'c'" in result.err


@pytest.mark.parametrize(
    "flags", ["--item-hotwords own", "--patterns own --pattern .*"]
)
def test_a_file_in_which_no_id_is_an_items_fails(tfal, speak, flags):
    np.savez("x.npz", a=speak("cat"), b=speak("cut"))
    write("own", "call-a\tcat\ncall-b\tcut")
    status, out, err = tfal(f"decode x.npz {flags}")
    assert (status, out) == (1, "a\tcat\nb\tcut\n")
    assert "error: own: no id is an item's" in err and "'call-a'" in err
    write("own", "b\tcut")
    assert tfal(f"decode x.npz {flags}") == (0, out, "")
    status, _, err = tfal(f"decode x.npz {flags} --id a")
    assert status == 0 and "warning: own: no id is an item's" in err
