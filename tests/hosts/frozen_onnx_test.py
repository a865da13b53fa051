"""Every later release must open frozen/onnx_v*. Never write them again.

tests/install also runs this under the oldest ONNX Runtime that the op supports.
"""

from pathlib import Path

import numpy as np
import pytest

from tests.support import onnx_models, toy

LOGITS, LENGTHS = toy.batch(["the ?oat", "a café"])
# Each release built the language model with its own discounts.
SCORES = {"onnx_v2": [-0.801, -1.766], "onnx_v3": [-1.243, -2.150]}


@pytest.fixture(scope="module", params=SCORES)
def folder(request):
    return request.param


@pytest.fixture(scope="module")
def run(folder):
    path = Path(__file__).parent / "frozen" / folder / "model.onnx"
    session = onnx_models.session(path, intra_op_num_threads=2)
    names = [output.name for output in session.get_outputs()]

    def run(lengths=LENGTHS, hotwords=(), item_hotwords=((), ())):
        feed = {
            "emissions": LOGITS,
            "lengths": np.array(lengths, np.int32),
            "hotwords": np.array(hotwords, object),
            "item_hotwords": np.array(item_hotwords, object),
        }
        arrays = session.run(names, feed)
        return {name: a.tolist() for name, a in zip(names, arrays, strict=True)}

    return run


def test_best(run, folder):
    output = run()
    assert output["text"] == ["the boat", "a café"]
    assert output["score"] == pytest.approx(SCORES[folder], abs=1e-3)
    assert output["labels"][1] == [*map(toy.LABELS.index, "a|café"), -1, -1]
    assert output["label_count"] == [8, 6]
    assert output["word_confidence"][0] == pytest.approx([1, 0.438], abs=0.005)


def test_padded_words(run):
    output = run(lengths=[16, 2])
    assert output["words"] == [["the", "boat"], ["a", ""]]
    assert output["word_start"] == [[0, 8], [0, -1]]
    assert output["word_end"] == [[5, 15], [1, -1]]
    assert output["word_confidence"][1][1] == 0
    assert output["word_count"] == [2, 1]


def test_hotwords(run):
    assert run(hotwords=["coat"])["text"][0] == "the coat"
    assert run(item_hotwords=[["coat"], [""]])["text"][0] == "the coat"
    assert run(item_hotwords=[[""], ["coat"]])["text"][0] == "the boat"


def test_nbest_under_a_pattern(run):
    assert run()["nbest_text"][0] == ["the boat", "the coat"]


def test_an_error_leaves_the_session_working(run):
    with pytest.raises(Exception, match=r"INVALID_ARGUMENT.*item 1 is 17"):
        run(lengths=[1, 17])
    assert run()["text"][1] == "a café"
