import json
import math

import numpy as np
import pytest


@pytest.fixture
def doubt(tfal, speak):
    """doubt.npy says "the cat" or, less likely, "the cot"."""
    mixed = np.logaddexp(
        speak("the cat") + math.log(0.6), speak("the cot") + math.log(0.4)
    )
    np.save("doubt.npy", mixed)


def test_alternatives_come_with_each_word(tfal, doubt):
    status, out, _ = tfal("decode doubt.npy --alternatives --frame-rate 10")
    the, cat = json.loads(out)["words"]
    assert status == 0 and the["alternatives"][0]["confidence"] > 0.99
    assert [(x["text"], x["start"], x["end"]) for x in cat["alternatives"][:2]] == [
        ("cat", 0.78, 1.3),
        ("cot", 0.78, 1.3),
    ]
    assert cat["alternatives"][1]["confidence"] == pytest.approx(0.4, abs=0.01)
    assert "alternatives" not in tfal("decode doubt.npy --format jsonl").out


def test_with_alternatives_an_nbest_list_is_the_lattices(tfal, doubt):
    record = json.loads(tfal("decode doubt.npy --alternatives --nbest 2").out)
    assert [x["text"] for x in record["nbest"]] == ["the cat", "the cot"]


def test_the_plot_shows_the_rivals(tfal, doubt):
    pytest.importorskip("matplotlib")
    assert (
        tfal("decode doubt.npy --alternatives --plot a.svg").out == "doubt\tthe cat\n"
    )
    tfal("decode doubt.npy --plot b.svg")
    with open("a.svg") as shown, open("b.svg") as plain:
        assert "cot 0.40" in shown.read() and "cot 0.40" not in plain.read()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--alternatives --format srt", "needs the format jsonl"),
        ("--rescore gpt --nbest 2", "cannot go with --nbest"),
        ("--rescore-weight 1", "goes with --rescore"),
        ("--rescore gpt --rescore-candidates 0", "at least 1"),
        ("--rescore gpt --rescore-weight nan", "--rescore-weight is nan"),
    ],
)
def test_flags_that_do_not_fit(tfal, doubt, flags, message):
    status, out, err = tfal(f"decode doubt.npy {flags}")
    assert (status, out) == (1, "") and message in err


def test_find_searches_a_folder(tfal, speak, doubt, tmp_path):
    (tmp_path / "calls" / "may").mkdir(parents=True)
    (tmp_path / "doubt.npy").rename("calls/may/a.npy")
    np.save("calls/b.npy", speak("in new york"))
    np.save("calls/c.npy", speak("nothing"))
    (tmp_path / "phrases.txt").write_text("New York\ndog\n")
    line = "find calls --phrases phrases.txt --phrase cot --frame-rate 10"
    status, out, err = tfal(f"{line} --threshold 0.3")
    york, cot = sorted(row.split("\t") for row in out.splitlines())
    assert (status, err) == (0, "")
    assert york == ["b", "0.580", "2.100", "New York", "1.000"]
    assert cot[:4] == ["may/a", "0.780", "1.300", "cot"] and float(cot[4]) < 0.9
    tfal(f"{line} --threshold 0.9 --output hits.jsonl")
    assert json.loads((tmp_path / "hits.jsonl").read_text()) == {
        "id": "b",
        "text": "New York",
        "start": 0.58,
        "end": 2.1,
        "start_frame": 6,
        "end_frame": 21,
        "confidence": 1,
    }


def test_find_takes_patterns(tfal, doubt, capsys):
    line = "find doubt.npy --frame-rate 10 --find-pattern"
    out = tfal(f"{line} c.t --find-pattern dog --phrase The --threshold 0.3").out
    assert [row.split("\t")[1:4] for row in out.splitlines()] == [
        ["0.000", "0.500", "The"],
        ["0.780", "1.300", "cat"],
        ["0.780", "1.300", "cot"],
    ]
    assert tfal(f"{line} d.g")[:2] == (0, "")
    error = tfal(f"{line} ^cat").err
    assert "has ^ or $" in error and "doubt.npy" not in error
    assert "no label has" in tfal(f"{line} [0-9]").err
    with pytest.raises(SystemExit):
        tfal(f"{line} c(t")
    assert "is no regular expression" in capsys.readouterr().err


def test_find_needs_phrases_and_spares_their_file(tfal, doubt, tmp_path):
    assert "nothing to find" in tfal("find doubt.npy").err
    (tmp_path / "p.tsv").write_text("cat\n")
    assert (
        "is an input too" in tfal("find doubt.npy --phrases p.tsv --output p.tsv").err
    )
