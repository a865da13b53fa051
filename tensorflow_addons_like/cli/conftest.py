"""Gives each test of the commands a folder with labels.json, and ways to use it."""

import json
import string
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from tensorflow_addons_like import cli

LABELS = ["<pad>", "|", "'", *string.ascii_lowercase]


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def tfal(tmp_path, monkeypatch, capsys):
    """Runs a command line, with labels.json unless it names other labels."""
    (tmp_path / "sample").symlink_to(Path("examples/sample").absolute())
    monkeypatch.chdir(tmp_path)
    Path("labels.json").write_text(json.dumps(LABELS))

    def run(line):
        argv = line.split()
        if argv[0] != "lm" and not {"--labels", "--decoder"} & set(argv):
            argv += ["--labels", "labels.json"]
        return Result(cli.main(argv), *capsys.readouterr())

    return run


@pytest.fixture
def speak():
    """Makes log-probabilities with label i at frame 2i. "_" is a silence."""

    def make(said, labels=LABELS):
        said = [{" ": "|", "_": "<pad>"}.get(label, label) for label in said]
        logits = np.zeros((2 * len(said), len(labels)), np.float32)
        logits[1::2, 0] = 9
        logits[range(0, len(logits), 2), [labels.index(x) for x in said]] = 9
        return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)

    return make
