"""Files that are overwritten in place, as `cp` does, while a process uses them."""

import json
import pathlib
import shutil

import numpy as np
import pytest
import safetensors.numpy

from tensorflow_addons_like import cli, ctc
from tests.robustness.child import outcome

KENLM = pathlib.Path(ctc.__file__).parent / "lm/testdata/kenlm"
LABELS = ["", " ", *"enotw"]
EMISSIONS = np.random.default_rng(0).normal(size=(30, len(LABELS)))
OPENERS = {
    "compiled": lambda path, **how: ctc.Decoder(
        LABELS, lm=ctc.LanguageModel.load(path, **how)
    ),
    "decoder": ctc.Decoder.load,
    "pretrained": ctc.Decoder.from_pretrained,
    "folder": lambda path, **how: ctc.Decoder.from_pretrained(path.parents[1], **how),
}
OPENERS["probing"] = OPENERS["trie"] = OPENERS["compiled"]


def write(kind, folder):
    (folder / "labels.json").write_text(json.dumps(LABELS))
    (path := folder / "language_model/file").parent.mkdir()
    model = ctc.LanguageModel.load(KENLM / "model.arpa")
    if kind in ("probing", "trie"):
        shutil.copyfile(KENLM / f"{kind}.bin", path)
    elif kind in ("decoder", "pretrained"):
        ctc.Decoder(LABELS, lm=model).save(path)
    else:
        model.save(path)
    return path


def is_mapped(path):
    return str(path.resolve()) in pathlib.Path("/proc/self/maps").read_text()


@pytest.mark.parametrize("kind", OPENERS)
@pytest.mark.parametrize("is_emptied", [True, False])
def test_a_loaded_file_may_be_overwritten(kind, is_emptied, tmp_path):
    path = write(kind, tmp_path)

    def use():
        decoder = OPENERS[kind](path)
        before = decoder.decode_nbest(EMISSIONS, 5), decoder.__getstate__()
        path.write_bytes(b"" if is_emptied else path.read_bytes()[::-1])
        return before == (decoder.decode_nbest(EMISSIONS, 5), decoder.__getstate__())

    assert outcome(use) == "returned True"


@pytest.mark.parametrize("kind", OPENERS)
def test_mmap_shares_the_file(kind, tmp_path):
    path = write(kind, tmp_path)
    copied = OPENERS[kind](path)
    assert not is_mapped(path)
    mapped = OPENERS[kind](path, mmap=True)
    assert is_mapped(path)
    assert mapped.decode_nbest(EMISSIONS, 5) == copied.decode_nbest(EMISSIONS, 5)


@pytest.mark.parametrize("mmap", [True, False])
@pytest.mark.parametrize(
    ("kind", "line"),
    [
        ("trie", "decode x.npy --labels labels.json --lm language_model/file"),
        ("decoder", "decode x.npy --decoder language_model/file"),
        ("folder", "decode x.npy --decoder ."),
        ("compiled", "lm score language_model/file labels.json"),
    ],
)
def test_the_command_maps_only_if_asked(kind, line, mmap, tmp_path, monkeypatch):
    path = write(kind, tmp_path)
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", EMISSIONS)
    seen = set()

    def spy(owner, name):
        real = getattr(owner, name)
        monkeypatch.setattr(
            owner, name, lambda *x, **y: seen.add(is_mapped(path)) or real(*x, **y)
        )

    spy(ctc.Decoder, "decode")
    spy(ctc.LanguageModel, "score")
    assert cli.main([*line.split(), *["--mmap"] * mmap]) == 0
    assert seen == {mmap}


def test_a_large_array_is_mapped_only_if_asked(tmp_path):
    np.save(path := tmp_path / "x.npy", np.arange(5e6, dtype="f").reshape(-1, 5))
    (copied,) = ctc.io.read_emissions(path)
    assert not is_mapped(path)
    (mapped,) = ctc.io.read_emissions(path, mmap=True)
    assert is_mapped(path)
    assert np.array_equal(copied.emissions, mapped.emissions)


@pytest.mark.parametrize("name", ["x.safetensors", "x.npz"])
def test_an_archive_that_is_overwritten_between_items_is_an_error(name, tmp_path):
    path, frames = tmp_path / name, np.tile(EMISSIONS, (99, 1))
    if name == "x.npz":
        np.savez(path, a=frames, b=frames)
    else:
        safetensors.numpy.save_file({"a": frames, "b": frames}, path)

    def read():
        items = ctc.io.read_emissions(path)
        next(items)
        path.write_bytes(b"")
        return next(items)

    assert outcome(read).startswith(f"ValueError: {path}[b]: the file ")
