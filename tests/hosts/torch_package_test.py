"""An AOTInductor package with both modules, run from Python and from C++."""

import subprocess

import pytest
import torch

import tensorflow_addons_like.torch as tfal_torch
from tensorflow_addons_like import library_path
from tests.support import toy

LOGITS = torch.from_numpy(toy.batch(["is", "a café", "the ?oat sails"])[0])
TEXTS = ["is", "a café", "the coat sails"]
# The decoder says this whenever it is read.
WARNING = "cannot spell"


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        with pytest.warns(UserWarning, match=WARNING):
            self.best = tfal_torch.CTCDecoder(toy.decoder(hotwords=["港"]))
        self.nbest = tfal_torch.CTCDecoder(toy.decoder(), 2)
        self.labels = tfal_torch.CTCLabelDecoder(toy.decoder())

    def forward(self, x):
        x = x.log_softmax(-1)
        return self.best(x, None, ["coat"]), self.nbest(x).text, self.labels(x)


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    batch, time = torch.export.dims("batch", "time")
    example = LOGITS[:2, :9].clone()
    program = torch.export.export(
        Model(), (example,), dynamic_shapes=({0: batch, 1: time},), strict=True
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TORCHINDUCTOR_CACHE_DIR", str(folder))
        return torch._inductor.aoti_compile_and_package(
            program, package_path=str(folder / "model.pt2")
        )


def test_from_python(package, recwarn):
    loaded, model = torch._inductor.aoti_load_package(package), Model()
    for emissions in (LOGITS[:2, :12].contiguous(), LOGITS):
        (best, nbest, labels), expected = loaded(emissions), model(emissions)
        assert (best.words, nbest) == (expected[0].words, expected[1])
        assert best.word_end == expected[0].word_end
        torch.testing.assert_close(labels, expected[2])
    assert best.text == TEXTS
    assert sum(WARNING in str(warning.message) for warning in recwarn) == 1


def test_from_a_program_with_no_python(package, tmp_path):
    torch.save(LOGITS, tmp_path / "x.pt")
    library, loads = library_path("torch_ctc_ops"), 20
    result = subprocess.run(
        ["tests/hosts/run_package", library, package, tmp_path / "x.pt", str(loads)],
        capture_output=True,
        encoding="utf-8",
    )
    assert result.stdout.splitlines() == TEXTS * loads, result.stderr
    assert 1 <= result.stderr.count(WARNING) <= loads
