import json
from pathlib import Path

import numpy as np
import pytest

from tensorflow_addons_like import ctc

BUILD = "lm build text --labels labels.json --output m.lm"
LINE = "Refunded $49.99, a 15% fee\n"


def test_a_model_gets_the_spoken_words(tfal):
    Path("text").write_text(LINE)
    assert tfal(f"{BUILD} --language en").status == 0
    scored = tfal("lm score m.lm text --labels labels.json --language en")
    said = "refunded forty nine dollars ninety nine cents a fifteen percent fee"
    assert scored.out.split("\t")[1] == f"{said}\n"
    assert "lacks 0 of 11 words" in scored.err


def test_a_models_card_gives_the_language(tfal, speak):
    Path("text").write_text(LINE)
    Path("README.md").write_text("---\nlanguage: en\n---\n")
    assert tfal("lm build text --labels . --output m.lm").status == 0
    assert "percent" in ctc.LanguageModel.load("m.lm")
    np.save("e.npy", speak("forty two"))
    Path("names").write_text("X2\t5\n42\t5\n")
    decode = "decode e.npy --labels . --hotwords names"
    assert tfal(decode).out == "e\t42\n"
    assert tfal(f"{decode} --language none").out == "e\tforty two\n"


@pytest.mark.parametrize(
    ("flags", "message"),
    [("", '"$49"; pass --language NAME'), ("--language xx", "the known ones are af")],
)
def test_figures_need_a_language(tfal, flags, message):
    Path("text").write_text(LINE)
    status, _, err = tfal(f"{BUILD} {flags}")
    assert status and message in err
    assert not Path("m.lm").exists()


def test_one_number_among_many_words_needs_a_language(tfal):
    Path("text").write_text("the boat sails\n" * 1000 + "for $49\n")
    status, _, err = tfal(BUILD)
    assert status and '"$49"; pass --language NAME' in err


def test_a_name_with_a_digit_gets_only_a_warning(tfal):
    Path("text").write_text("the boat sails\n" * 100 + "in q4\n")
    status, _, err = tfal(BUILD)
    assert status == 0 and '1 word, such as "q4"' in err


def test_digits_are_kept_if_asked_for_or_if_the_labels_have_them(tfal):
    Path("text").write_text(LINE)
    Path("digits.json").write_text(json.dumps(["", *" 0123456789refunda"]))
    for flags in ("--language none", "--labels digits.json"):
        status, _, err = tfal(f"{BUILD} {flags}")
        assert status == 0 and "warning" not in err
        assert "99" in ctc.LanguageModel.load("m.lm")


def test_hotwords_and_references(tfal, speak):
    np.savez("e.npz", a=speak("an x two hundred for five dollars"))
    Path("own.tsv").write_text("a\tX200\n")
    Path("refs.tsv").write_text("a\tAn X200, for $5.\n")
    ctc.Decoder.from_pretrained("labels.json").save("d.ctc")
    for source in ("", "--decoder d.ctc"):
        flags = f"{source} --language en --item-hotwords own.tsv --refs refs.tsv"
        status, out, err = tfal(f"decode e.npz {flags}")
        assert (status, out) == (0, "a\tan X200 for five dollars\n")
        assert err.count("0.00% (0/7)") == 2
