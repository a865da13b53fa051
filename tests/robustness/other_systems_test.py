"""The package works without the names that Python has only on Linux."""

import os

import numpy as np
import pytest

from tensorflow_addons_like import cli
from tests.support import toy


@pytest.fixture(autouse=True)
def not_linux(monkeypatch):
    for name in ("sched_getaffinity", "getxattr", "setxattr"):
        monkeypatch.delattr(os, name)


def test_a_batch_uses_all_cores():
    results = toy.decoder().decode_batch(*toy.batch(["a", "is"]))
    assert [x.text for x in results] == ["a", "is"]


def test_the_command_writes_and_resumes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    toy.decoder().save("toy.ctc")
    np.savez("items.npz", one=toy.speak("the boat"))
    command = ["decode", "items.npz", "--decoder", "toy.ctc", "--output", "out.tsv"]
    for flags in ([], ["--resume"]):
        assert cli.main(command + flags) == 0
        assert (tmp_path / "out.tsv").read_text() == "one\tthe boat\n"
