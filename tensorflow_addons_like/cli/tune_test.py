import re
from pathlib import Path

import numpy as np
import pytest

from tensorflow_addons_like import ctc

TUNE = "tune x.npz --refs refs --lm lm --output out.ctc"
IDS = "abcdefghi"


@pytest.fixture
def files(tfal, speak):
    """Each "cat" sounds like "cut", and only a heavy model mends that."""
    ctc.LanguageModel.build(["a cat"] * 20 + ["a cut"] * 2).save("lm")
    emissions = np.logaddexp(speak("a cut"), speak("a cat") - 2)
    np.savez("x.npz", **dict.fromkeys(IDS, emissions))
    Path("refs").write_text("".join(f"{id}\tA cat.\n" for id in IDS))


def test_saves_a_better_decoder(tfal, files):
    status, out, err = tfal(f"{TUNE} --beam-width 7 --plot surface.svg")
    assert status == 0 and "tuned on 12 words may not carry over" in err
    assert "Tuned on 6 items. On the other 3:" in out
    assert re.search(r"before +50.00% \(3/6\).*\nafter +0.00% \(0/6\)", out)
    options = ctc.Decoder.load("out.ctc").options
    assert f"after:  --lm-weight {options['lm_weight']:g} " in out
    assert options["beam_width"] == 7
    assert tfal("decode x.npz --id a --decoder out.ctc").out == "a\ta cat\n"
    assert (
        tfal("decode x.npz --id a --decoder out.ctc --lm-weight 0").out == "a\ta cut\n"
    )
    assert "after: 0.00%" in Path("surface.svg").read_text()


def test_mixes_models_and_finds_their_shares(tfal, files):
    for word in "cut", "cat":
        ctc.LanguageModel.build([f"a {word}"] * 20).save(word)
    decode = "decode x.npz --id a --lm cut --lm cat --lm-weight 1"
    assert tfal(decode).out == "a\ta cut\n"
    assert tfal(f"{decode} --lm-shares 0.01,0.99").out == "a\ta cat\n"
    out = tfal(TUNE.replace("--lm lm", "--lm cut --lm cat")).out
    before, after = re.findall(r"(--lm-weight.*--lm-shares (.*))", out)
    assert before[1] == "0.5,0.5"
    assert tfal(f"{decode} {after[0]}").out == "a\ta cat\n"
    assert f"shares\t{after[1]}\n" in tfal("lm info out.ctc").out
    saved = "decode x.npz --id a --decoder out.ctc"
    assert tfal(saved).out == "a\ta cat\n"
    assert tfal(f"{saved} --lm-shares 1,1").out == "a\ta cut\n"


def test_the_frame_rate_is_kept(tfal, files):
    ctc.Decoder.from_pretrained("labels.json", frame_rate=12.5).save("in.ctc")
    assert tfal(f"{TUNE} --decoder in.ctc").status == 0
    assert ctc.Decoder.load("out.ctc").frame_rate == 12.5


def test_the_emissions_frame_rate_is_saved(tfal, files):
    arrays = dict(np.load("x.npz"))
    with ctc.io.write_emissions("x.npz") as add:
        for id, emissions in arrays.items():
            add(id, emissions, frame_rate=25)
    assert tfal(TUNE).status == 0
    assert ctc.Decoder.load("out.ctc").frame_rate == 25


def test_a_bad_item_is_left_out(tfal, files):
    status, out, err = tfal(TUNE.replace("x.npz", "absent.npy x.npz"))
    assert status == 1 and "absent.npy" in err and "Tuned on 6 items" in out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (TUNE.replace("--lm lm", ""), "pass --lm"),
        (TUNE.replace("--lm lm", "--lm-shares 1,2"), "--lm-shares goes with --lm"),
        (f"{TUNE} --lm lm --lm-shares 1,2,3", "2 models, but 3 shares"),
        (f"{TUNE} --id a", "two good items"),
        (f"{TUNE} --output absent/out.ctc", "not in a folder that exists"),
        (f"{TUNE} --output lm", "is an input too"),
    ],
)
def test_mistakes(tfal, files, line, message):
    status, out, err = tfal(line)
    assert (status, out, message in err) == (1, "", True)
    assert not Path("out.ctc").exists()
