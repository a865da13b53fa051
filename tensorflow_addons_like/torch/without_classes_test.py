"""What needs a TorchScript class says so, in an installation that has none."""

import pytest
import torch

import tensorflow_addons_like.torch as tfal_torch
from tests.support import hosts, toy

CURE = "needs this package's TorchScript classes.*pip install"
FROZEN = "tests/hosts/frozen/torch_v2/module.pt"

pytestmark = [
    pytest.mark.skipif(hosts.has_torch_classes(), reason="it has them"),
    pytest.mark.filterwarnings("ignore:`torch.jit"),
]


@pytest.mark.parametrize("kind", [tfal_torch.CTCDecoder, tfal_torch.CTCLabelDecoder])
def test_scripting(kind):
    with pytest.raises(ImportError, match=CURE):
        torch.jit.script(torch.nn.Sequential(kind(toy.decoder())))


def test_stack():
    with pytest.raises(ImportError, match="Stack " + CURE):
        torch.classes.tfal.Stack(["a"])
    assert not hasattr(torch.classes.tfal, "Queue")


def test_files():
    with pytest.raises(ImportError, match=CURE):
        torch.jit.load(FROZEN)
    with open(FROZEN, "rb") as file, pytest.raises(ImportError, match=CURE):
        torch.jit.load(file)
    with pytest.raises(ImportError, match=CURE):
        torch.export.load("tests/hosts/frozen/torch_v2/labels.pt2")


def test_other_files_and_errors_pass(tmp_path):
    torch.jit.script(torch.nn.ReLU()).save(tmp_path / "relu.pt")
    assert torch.jit.load(tmp_path / "relu.pt")(torch.tensor(-1.0)) == 0
    (tmp_path / "empty.pt").touch()
    with pytest.raises(RuntimeError):
        torch.jit.load(tmp_path / "empty.pt")
