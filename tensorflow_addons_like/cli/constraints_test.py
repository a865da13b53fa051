"""The flags for patterns and lexicons, and their files."""

import json
from pathlib import Path

import numpy as np
import pytest

PATTERNS = {
    "tabs": "pet\t(c|h)at\nnumber-2\tt[a-z]{1,2}\nnumber\tone|six\n",
    "spaces": "# Kinds\npet  (c|h)at \nnumber-2 t[a-z]{1,2}\n\nnumber one|six",
    "commas": 'id,pattern\npet,(c|h)at\nnumber-2,"t[a-z]{1,2}"\nnumber,one|six\n,\n',
    "a sheet": "Form 7\t\nfield\tregex\npet\t(c|h)at\t\n"
    'number-2.png\t"t[a-z]{1,2}"\nnumber\tone|six\n',
}


@pytest.fixture
def fields(tfal, speak):
    said = {"pet-1": "hut", "number-1": "sex", "number-2": "two"}
    np.savez("fields.npz", **{id: speak(text) for id, text in said.items()})


@pytest.mark.parametrize("form", PATTERNS)
def test_each_item_gets_its_pattern(tfal, fields, form):
    Path("patterns.txt").write_text(PATTERNS[form])
    result = tfal("decode fields.npz --patterns patterns.txt")
    assert result == (0, "pet-1\that\nnumber-1\tsix\nnumber-2\ttwo\n", "")


def test_other_items_need_a_pattern_for_all(tfal, fields):
    Path("patterns.txt").write_text("pet\t(c|h)at\nnum\tx\n")
    result = tfal("decode fields.npz --patterns patterns.txt")
    assert (result.status, result.out) == (1, "pet-1\that\n")
    assert "no line of patterns.txt has the id 'number-1'" in result.err
    result = tfal("decode fields.npz --patterns patterns.txt --pattern six|two")
    assert result == (0, "pet-1\that\nnumber-1\tsix\nnumber-2\ttwo\n", "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pet\t(cat\n", "patterns.txt, at 'pet': the pattern is no regular expression"),
        ("pet\ta\npet\tb\n", "line 2: 'pet' has another pattern"),
        ("[a-z]+\n", "line 1: give an id, a tab and a pattern"),
        ("\n", "there are no patterns"),
    ],
)
def test_a_bad_file_of_patterns(tfal, fields, text, message):
    Path("patterns.txt").write_text(text)
    result = tfal("decode fields.npz --id pet-1 --patterns patterns.txt")
    assert result.status == 1 and message in result.err


def test_an_item_that_nothing_fits_gets_a_warning(tfal, fields):
    result = tfal("decode fields.npz --id pet-1 --pattern .{7}")
    assert result.out == "pet-1\t\n" and "fits the frames" in result.err


PHONES = ["<blk>", "|", "AH", "D", "EH", "IY", "R"]
LEXICONS = {
    "cmudict": ";;; Its licence\na AH0\nread R IY1 D\nread(2) R EH1 D # past tense\n",
    "cmudict 0.7": ";;; # CMUdict\na  AH0\nread  R IY1 D\nread(1)  R EH1 D\n",
    "kaldi": "!SIL SIL\na AH\nread R IY D\nread R EH D\n",
    "lexiconp": "!SIL 1 SIL\na 1.0\tAH\nread 1 R IY D #1\nread 0.5 R EH D\n",
    "silprob": "a 1 0.2 1.1 0.9 AH\nread 1 0.1 1 1 R IY D\nread 0.5 0.3 2 1 R EH D\n",
    "torchaudio": "a\tAH |\nread\tR IY D |\nread\tR EH D |\n",
    "a sheet": 'Words,\nword,phones\na,AH\nread,"R IY D"\n,\nread,R EH D\n',
    "semicolons": "a;AH\nread;R;IY;D\nread;R;EH;D\n",
}


@pytest.fixture
def phones(tfal, speak):
    Path("labels.json").write_text(json.dumps(PHONES))
    np.save("u.npy", speak(["R", "EH", "D", "|", "AH", "|", "R", "IY", "D"], PHONES))


@pytest.mark.parametrize("form", LEXICONS)
def test_lexicons_as_toolkits_write_them(tfal, phones, form):
    Path("lexicon.txt").write_text(LEXICONS[form])
    result = tfal("decode u.npy --lexicon lexicon.txt --format jsonl")
    assert (result.status, result.err) == (0, "")
    record = json.loads(result.out)
    assert record["text"] == "read a read"
    expected = np.log(0.5) if "0.5" in LEXICONS[form] else 0
    assert record["score"] == pytest.approx(expected, abs=0.02)


def test_digits_that_are_labels_are_no_probabilities(tfal, speak):
    labels = ["", "|", "0", "1", "#"]
    Path("labels.json").write_text(json.dumps(labels))
    Path("lexicon.txt").write_text("ten 1 0 |\neleven 1 1 |\nfirst 1 # |\n")
    np.save("u.npy", speak("10 1#", labels))
    assert tfal("decode u.npy --lexicon lexicon.txt") == (0, "u\tten first\n", "")


def test_errors_and_alignment_go_by_the_lexicons_words(tfal, phones):
    Path("lexicon.txt").write_text(LEXICONS["kaldi"])
    Path("refs.tsv").write_text("u\tRead a read.\n")
    result = tfal("decode u.npy --lexicon lexicon.txt --refs refs.tsv")
    assert "0.00% (0/3)" in result.err and "greedy" not in result.err
    result = tfal("align u.npy --lexicon lexicon.txt --refs refs.tsv --frame-rate 1")
    rows = [line.split()[2:5] for line in result.out.splitlines()]
    assert [(float(x), float(y), word) for x, y, word in rows] == [
        (0, 5, "Read"),
        (7.98, 1.02, "a"),
        (11.98, 5.02, "read."),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a AH\nread\n", "line 2: 'read' has no phones"),
        ("read\tR IY D\n\tR EH D\n", "line 2: there is no word before the tab"),
        ("a 1.5 AH\n", "line 1: the probability 1.5 is not"),
        ("a read\tAH R IY D\n", "holds a space"),
        (";;; Nothing\n", "there are no words"),
    ],
)
def test_a_bad_lexicon(tfal, phones, text, message):
    Path("lexicon.txt").write_text(text)
    result = tfal("decode u.npy --lexicon lexicon.txt")
    assert result.status == 1 and message in result.err


def test_json_lines_have_the_confidence_groups_and_characters(tfal, fields):
    pattern = "(?P<first>[hs])(?P<rest>ex|t)"
    result = tfal(f"decode fields.npz --pattern {pattern} --characters")
    dropped, clean, _ = map(json.loads, result.out.splitlines())
    assert (dropped["text"], dropped["confidence"]) == ("ht", 0)
    assert clean["confidence"] > 0.98
    rest = clean["groups"]["rest"]
    assert (rest["text"], rest["start_frame"], rest["end"]) == ("ex", 2, 0.12)
    characters = clean["words"][0]["characters"]
    assert [(x["text"], x["start_frame"]) for x in characters] == [
        ("s", 0),
        ("e", 2),
        ("x", 4),
    ]
    result = tfal("decode fields.npz --characters --format ctm")
    assert result.status and "--characters needs the format jsonl" in result.err
