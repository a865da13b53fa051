import io
import math
import sys
from pathlib import Path

import numpy as np
import pytest

from tensorflow_addons_like import ctc

SENTENCES = ["the boat sails", "it's a boat"]
KENLM = Path(ctc.__file__).absolute().parent / "lm/testdata/kenlm"


@pytest.mark.parametrize("unit", ["word", "label"])
def test_build_compile_and_score(tfal, monkeypatch, unit):
    Path("text").write_bytes("The boat sails.\r\n\r\n“It’s a boat!”".encode("utf-16"))
    flags = f"--unit {unit} --order 2 --labels labels.json"
    assert tfal(f"lm build text {flags} --output m.arpa").status == 0
    assert "\\2-grams:" in Path("m.arpa").read_text()
    assert tfal("lm compile m.arpa --output m.lm").status == 0
    assert b"-grams:" not in Path("m.lm").read_bytes()

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(open("text", "rb")))  # noqa: SIM115
    status, out, err = tfal(f"lm score m.lm --unit {unit} --labels labels.json")
    model = ctc.LanguageModel.build(SENTENCES, 2, unit=unit)
    scores = {text: model.score(text, unit=unit) for text in SENTENCES}
    assert (status, out) == (0, "".join(f"{x:.4f}\t{k}\n" for k, x in scores.items()))
    units = {"word": 6, "label": 25}[unit]
    perplexity = math.exp(-sum(scores.values()) / (units + 2))
    assert float(err.split()[1]) == pytest.approx(perplexity, rel=1e-4)
    assert f"lacks 0 of {units} {unit}s" in err


@pytest.mark.parametrize(
    ("labels", "text", "words"),
    [
        ("| A B E R S T", "Straße, rare", ["strasse", "rare"]),
        ("| a ı i p r s t", "Isparta’sı", ["ıspartası"]),
        ("<pad> 我 们 好", "我们 好，好。", ["我们", "好"]),
        ("<pad> 我 们 好", "我们，好。", ["我", "们", "好"]),
    ],
)
def test_build_writes_the_words_as_the_labels_can(tfal, labels, text, words):
    Path("labels").write_text(labels.replace(" ", "\n"), "utf-8")
    Path("text").write_text(text, "utf-8")
    assert tfal("lm build text --labels labels --output m").status == 0
    model = ctc.LanguageModel.load("m")
    assert all(word in model for word in words) and model.counts[0] == 3 + len(words)


@pytest.mark.parametrize(
    "line",
    ["text --prune 0 1", "--prune 0 1 text", "--prune 0,1 text", "text --prune 0, 1"],
)
def test_build_prunes(tfal, line):
    Path("text").write_text("a b c\na b d\na b c\n")
    assert tfal(f"lm build {line} --max-words 3 --memory 1G --output m").status == 0
    # All but those with "d" occur twice.
    assert ctc.LanguageModel.load("m").counts == (3 + 3, 4, 3)
    assert tfal(f"lm build {line} --output m").status == 0
    assert ctc.LanguageModel.load("m").counts == (3 + 4, 4, 3)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("text --prune 1e-7", "as in 0 1 1"),
        ("text --prune 1 0", "must not fall"),
        ("text --memory 4", "as in 4G"),
        ("--prune 0 1", "name a TEXT"),
    ],
)
def test_build_refuses_bad_options(tfal, line, message):
    Path("text").write_text("a b")
    status, _, err = tfal(f"lm build {line} --output m")
    assert status != 0
    assert message in err


def test_build_finds_a_missing_text_before_it_reads_another(tfal):
    Path("text").write_bytes(b"\xff")
    status, _, err = tfal("lm build text missing --output m")
    assert status != 0
    assert "missing: No such file" in err


@pytest.mark.parametrize("output", ["m.lm", "m.arpa"])
def test_a_kenlm_file_without_words(tfal, speak, output):
    Path("m.bin").write_bytes((KENLM / "probing-no-words.bin").read_bytes())
    Path("words").write_bytes((KENLM / "model.arpa").read_bytes())
    assert "as --words FILE" in tfal(f"lm compile m.bin --output {output}").err
    assert tfal(f"lm compile m.bin --words words --output {output}").status == 0
    assert b"mmap lm" not in Path(output).read_bytes()
    scores = [ctc.LanguageModel.load(x).score("one two") for x in (output, "words")]
    assert scores[0] == pytest.approx(scores[1])

    np.save("x.npy", np.logaddexp(speak("one tvo"), speak("one two") - 1))
    assert "as --lm-words FILE" in tfal("decode x.npy --lm m.bin").err
    assert tfal("decode x.npy --lm m.bin --lm-words words").out.endswith("one two\n")


def test_info(tfal):
    model = ctc.LanguageModel.build(SENTENCES, 2)
    model.save_arpa("m.arpa.gz")
    ctc.Decoder(["", "a"], hotwords=["a"]).save("plain.ctc")
    ctc.Decoder(["", *" 'abehilost"], lm=model, lm_weight=0.25).save("m.ctc")
    facts = "order\t2\n1-grams\t8\n2-grams\t8\n"
    assert tfal("lm info m.arpa.gz") == (0, facts, "")
    out = tfal("lm info m.ctc").out
    assert out.startswith(f"{facts}labels\t12\n") and "lm_weight\t0.25\n" in out
    assert "hotwords\t1\n" in tfal("lm info plain.ctc").out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("build empty --output m", "no words"),
        ("build empty --output empty", "is an input too"),
        ("build labels.json --order 33 --output m", "32"),
        ("compile labels.json --output m", "labels.json"),
        ("info absent", "absent: No such file"),
    ],
)
def test_mistakes(tfal, line, message):
    Path("empty").touch()
    status, out, err = tfal(f"lm {line}")
    assert (status, out, message in err) == (1, "", True)
    assert not Path("m").exists()
