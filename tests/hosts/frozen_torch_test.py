"""Every later release must open frozen/torch_*. Never write them again."""

import pytest
import torch

import tensorflow_addons_like.torch  # noqa: F401 (registers the classes)
from tests.support import hosts, toy

LOGITS, LENGTHS = map(torch.from_numpy, toy.batch(["the ?oat", "a café"]))


def with_classes(load, name):
    if not hosts.has_torch_classes():
        pytest.skip("the file holds a TorchScript class")
    return load(f"tests/hosts/frozen/{name}")


@pytest.fixture(scope="module")
def saved():
    return with_classes(torch.jit.load, "torch_v1/module.pt")


def test_best(saved):
    output = saved.best(LOGITS, LENGTHS)
    assert output.text == ["the boat", "a café"]
    assert output.score.tolist() == pytest.approx([-0.801, -1.766], abs=1e-3)
    assert output.words == [["the", "boat"], ["a", "café"]]
    assert (output.word_start, output.word_end) == (
        [[0, 8], [0, 4]],
        [[5, 15], [1, 11]],
    )
    assert saved.best(LOGITS, None, ["coat"]).text[0] == "the coat"


def test_nbest(saved):
    assert saved.nbest(LOGITS).text[0] == ["the boat", "the coat"]


def test_labels(saved):
    output = saved.labels(LOGITS, LENGTHS)
    assert output.labels[1, :7].tolist() == [*map(toy.LABELS.index, "a|café"), -1]
    assert output.label_lengths.tolist() == [8, 6]


def test_stream(saved):
    stream = saved.best.stream()
    assert stream.feed(LOGITS[0, :6]).text == "the"
    stream.feed(LOGITS[0, 6:])
    assert stream.finish().text == "the boat"


@pytest.fixture(scope="module", params=["torch_v2", "torch_v3"])
def second(request):
    return with_classes(torch.jit.load, f"{request.param}/module.pt")


def test_version_2_has_its_written_form_and_pattern(second):
    assert second.best(LOGITS, LENGTHS).text == ["the boat", "a Café"]
    assert second.nbest(LOGITS).text[0][0] == "the coat"
    assert second.best(LOGITS, LENGTHS, None, [["coat"], None]).text[0] == "the coat"


def test_version_2_takes_a_top_k(second):
    top = toy.decoder().top_k(LOGITS)
    assert second.best(top, LENGTHS).text == ["the boat", "a Café"]
    assert second.nbest(toy.decoder().top_k(LOGITS, 99)).text[0][0] == "the coat"
    assert second.labels(top, LENGTHS).label_lengths.tolist() == [8, 6]


def test_version_2_flushes(second):
    stream = second.best.stream(None, 5)
    partial = stream.feed(LOGITS[1])
    assert (partial.stable, partial.silent_frames) == ("a Café", 5)
    stream.feed(LOGITS[0, :6])
    assert stream.flush().stable == "a Café the"


@pytest.mark.parametrize("folder", ["torch_v2", "torch_v3"])
def test_modules_from_torch_save(folder):
    eager = torch.load(f"tests/hosts/frozen/{folder}/eager.pt", weights_only=False)
    assert eager["best"](LOGITS, LENGTHS).text == ["the boat", "a Café"]
    assert eager["nbest"](LOGITS).text[0][0] == "the coat"
    assert eager["labels"](LOGITS, LENGTHS).label_lengths.tolist() == [8, 6]


def test_a_program_that_holds_the_class():
    program = with_classes(torch.export.load, "torch_v2/labels.pt2").module()
    assert program(LOGITS, LENGTHS).label_lengths.tolist() == [8, 6]


def test_a_program_from_pytorch_2_10():
    """It has the modules of torch_v2/eager.pt, exported strictly."""
    program = torch.export.load("tests/hosts/frozen/torch_stable/program.pt2").module()
    inputs = map(torch.from_numpy, toy.batch(["a café", "", "the ?oat"]))
    best, nbest, labels = program(*inputs, torch.tensor(list(b"coat")).byte())
    assert best.text == ["a Café", "", "the coat"]
    assert best.words == [["a", "Café"], [], ["the", "coat"]]
    assert (best.word_start[2], best.word_end[2]) == ([0, 8], [5, 15])
    assert nbest.text[2][0] == "the coat"
    assert labels.label_lengths.tolist() == [6, 0, 8]
