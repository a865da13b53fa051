"""Labels that only another library can fetch or read."""

import os
import sys

import huggingface_hub
import onnx
import pytest
import sentencepiece

from tensorflow_addons_like import ctc

load = ctc.Decoder.from_pretrained


def test_sentencepiece(tmp_path):
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["the cat sat on the mat"] * 5),
        model_prefix=str(tmp_path / "bpe"),
        model_type="bpe",
        vocab_size=20,
        minloglevel=2,
    )
    labels = ctc.io.read_labels(tmp_path / "bpe.vocab")
    assert len(labels) == 20 and "▁the" in labels
    assert load(tmp_path, add_blank="last").labels == [*labels, ""]


@pytest.mark.parametrize(
    ("metadata", "labels"),
    [
        ({"character": "a\n\nb\n"}, ["", "a", "", "b", " "]),
        ({"author": "x", "labels": '["a", "<blank>"]'}, ["a", "<blank>"]),
    ],
)
def test_onnx(tmp_path, metadata, labels):
    model = onnx.helper.make_model(onnx.helper.make_graph([], "empty", [], []))
    onnx.save(model, path := tmp_path / "model.onnx")
    with pytest.raises(ValueError, match="the metadata has no labels"):
        load(path)
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, path)
    assert load(path).labels == labels


@pytest.mark.parametrize(
    ("name", "module"), [("x.onnx", "onnx"), ("x.model", "sentencepiece")]
)
def test_a_damaged_file_and_a_missing_library(tmp_path, monkeypatch, name, module):
    (tmp_path / name).write_bytes(b"\xff" * 9)
    with pytest.raises(ValueError, match="is not a whole"):
        load(tmp_path / name)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ValueError, match=f"pip install {module}"):
        load(tmp_path / name)


def test_a_name_on_the_hub(tmp_path, monkeypatch):
    files = ["vocab.json", "model.safetensors", "language_model/m.arpa"]
    fetched = []

    def download(name, allow_patterns):
        if name != "some/model":
            raise OSError("404 Client Error\nand a page more")
        assert huggingface_hub.utils.are_progress_bars_disabled()  # Not a terminal.
        fetched[:] = huggingface_hub.utils.filter_repo_objects(
            files, allow_patterns=allow_patterns
        )
        return str(tmp_path)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    (tmp_path / files[0]).write_text('{"<pad>": 0, "a": 1}')
    os.mkdir(tmp_path / "language_model")
    ctc.LanguageModel.build(["a"]).save_arpa(tmp_path / files[2])
    assert "a" in load("some/model").options["lm"] and fetched == files[::2]
    assert load("some/model", lm=None).labels == ["<pad>", "a"] and fetched == files[:1]
    with pytest.raises(OSError, match=r"no file or folder here.*404 Client Error$"):
        load("some/other")
    with pytest.raises(FileNotFoundError):
        load("some/vocab.json")
    assert not huggingface_hub.utils.are_progress_bars_disabled()
