"""The commands on a stereo recording, with a real network of random weights."""

import json
import wave
from pathlib import Path

import numpy as np
import pytest

from tensorflow_addons_like import cli
from tests.support import tiny_speech_model


@pytest.fixture
def tfal(tmp_path, monkeypatch, capfd):
    """Runs a command line beside call.wav, and a file for each of its channels."""
    monkeypatch.chdir(tmp_path)
    tiny_speech_model.save(Path("model"), strides=(5, 4, 4, 8))
    samples = np.random.default_rng(0).integers(-9000, 9000, (32000, 2), np.int16)
    for name, own in {"call": samples, 0: samples[:, :1], 1: samples[:, 1:]}.items():
        with wave.open(f"{name}.wav", "wb") as file:
            file.setparams((own.shape[1], 2, 16000, 0, "NONE", ""))
            file.writeframes(own.tobytes())
    capfd.readouterr()
    return lambda line: (cli.main(line.split()), *capfd.readouterr())


def test_each_channel_says_what_its_own_file_does(tfal):
    flags = "--model model --keep-silence --format jsonl"
    first = tfal(f"decode call.wav {flags} --save-emissions kept/")
    words = json.loads(first[1])["words"]
    for channel in (0, 1):
        alone = json.loads(tfal(f"decode {channel}.wav {flags}")[1])["words"]
        own = [(x["text"], x["start"]) for x in words if x["channel"] == channel]
        assert own == [(x["text"], x["start"]) for x in alone] != []
    # These labels alone would be taken for 50 frames a second, and the model has 25.
    assert tfal("decode kept --labels model/vocab.json --format jsonl") == first


@pytest.mark.parametrize("line", ["decode --channels mix", "align --text text"])
def test_mixing_on_purpose_gets_no_advice_against_it(tfal, line):
    Path("text").write_text("A bed")
    status, out, err = tfal(f"{line} call.wav --model model --keep-silence")
    assert (status, out[:4]) == (0, "call") and "channels" not in err
