"""A decoder's frame rate. huggingface/frame_rate_test.py checks it against models."""

import json
import math
import pickle
import string

import numpy as np
import pytest

from tensorflow_addons_like import ctc

load = ctc.Decoder.from_pretrained
LETTERS = ["<pad>", "<s>", "</s>", "[UNK]", "|", "'", *string.ascii_uppercase]


@pytest.mark.parametrize(
    ("labels", "rate"),
    [
        (LETTERS, 50),
        ([*LETTERS, "CH", "LL"], 50),
        (["", "|", *"абв"], 50),
        (["", " ", *string.ascii_lowercase], None),
        (["", *string.printable[:95]], None),
        (["", "|", "AA", "AE", "B", "CH", "D"], None),
        (["", "▁the", "▁a", "t", "|"], None),
    ],
)
def test_only_wav2vec2s_alphabet_implies_a_rate(labels, rate):
    decoder = ctc.Decoder(labels)
    assert (decoder.frame_rate, decoder.options["frame_rate"]) == (rate, None)


def test_the_option_is_kept(tmp_path):
    decoder = ctc.Decoder(LETTERS, frame_rate=12.5).with_options(beam_width=3)
    decoder.save(tmp_path / "a")
    for copy in load(tmp_path / "a"), pickle.loads(pickle.dumps(decoder)):
        assert copy.frame_rate == copy.options["frame_rate"] == 12.5
    assert decoder.with_options(frame_rate=None).frame_rate == 50


@pytest.mark.parametrize("rate", [0, -1, math.inf, math.nan, "50"])
def test_a_bad_rate(rate):
    with pytest.raises((ValueError, TypeError), match="frame_rate"):
        ctc.Decoder(LETTERS, frame_rate=rate)


@pytest.mark.parametrize(("own", "used"), [(12.5, 12.5), (None, 50)])
def test_a_lattice_has_its_decoders_rate(tmp_path, recwarn, own, used):
    lattice = ctc.Decoder(["", "a"], frame_rate=own).lattice(np.eye(2))
    lattice.save(tmp_path / "given", frame_rate=used)
    pickle.loads(pickle.dumps(lattice)).save(tmp_path / "default")
    assert (tmp_path / "default").read_text() == (tmp_path / "given").read_text()
    assert ["assume 50" in str(x.message) for x in recwarn] == [True] * (own is None)


def test_a_processors_file_comes_before_the_extractors(tmp_path):
    files = {
        "labels.json": LETTERS,
        "config.json": {"conv_stride": [5, 64]},
        "preprocessor_config.json": {"sampling_rate": 16000},
        "processor_config.json": {"feature_extractor": {"sampling_rate": 8000}},
    }
    for name, value in files.items():
        (tmp_path / name).write_text(json.dumps(value))
    assert load(tmp_path).frame_rate == 25
    assert load(tmp_path, frame_rate=10).frame_rate == 10
    (tmp_path / "processor_config.json").write_text("{")
    assert load(tmp_path).options["frame_rate"] is None


@pytest.mark.parametrize("strides", [None, 5, ["x"], [0], [-5], [1e308, 1e308]])
def test_odd_settings_tell_nothing(tmp_path, strides):
    (tmp_path / "labels.json").write_text('["", "a"]')
    (tmp_path / "config.json").write_text(json.dumps({"conv_stride": strides}))
    assert load(tmp_path).frame_rate is None


@pytest.mark.parametrize(
    ("encoder", "rate"),
    [
        ("{subsampling: dw_striding, subsampling_factor: 8, reduction: null}", 12.5),
        (
            "{subsampling: a, subsampling_factor: 2, "
            "reduction: b, reduction_factor: 2}",
            25,
        ),
        (
            "{params: {jasper: [{stride: [2], repeat: 1}, {stride: [1], repeat: 5}]}}",
            50,
        ),
        ("{jasper: [{stride: [2], repeat: 5, stride_last: true}]}", 50),
        ("{jasper: [{stride: [2], repeat: 2, stride_last: false}]}", 25),
        ("{layers: 3}", None),
    ],
)
def test_nemo(tmp_path, encoder, rate):
    (path := tmp_path / "model_config.yaml").write_text(
        "sample_rate: 16000\npreprocessor: {window_stride: 0.01}\n"
        f"encoder: {encoder}\ndecoder: {{vocabulary: [a, b]}}"
    )
    assert load(path).frame_rate == load(tmp_path).frame_rate == rate
    (tmp_path / "vocab.txt").write_text("a\nb\n")
    assert load(tmp_path, add_blank="last").frame_rate == rate
