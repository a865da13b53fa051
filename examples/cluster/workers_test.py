import json
import multiprocessing
from pathlib import Path

import numpy as np
import pytest

from examples.cluster import on_pool
from tensorflow_addons_like import ctc

SAMPLE = Path("examples/sample").absolute()
TEXTS = dict(x.split("\t") for x in (SAMPLE / "refs.tsv").read_text().splitlines())
IDS = list(TEXTS)


def model(id):
    with np.load(SAMPLE / "emissions.npz") as arrays:
        return arrays[id]


@pytest.fixture(scope="module")
def decoder(tmp_path_factory):
    """Its model is mapped from a file that no worker can open."""
    path = tmp_path_factory.mktemp("model") / "sample.ctc"
    labels = json.loads((SAMPLE / "labels.json").read_text())
    lm = ctc.LanguageModel.build(TEXTS.values())
    ctc.Decoder(labels, lm=lm, hotwords={"skomer": 12}).save(path)
    decoder = ctc.Decoder.load(path)
    path.unlink()
    return decoder


@pytest.fixture(scope="module")
def expected(decoder):
    batch = list(map(model, IDS))
    texts = [best.text for best in decoder.decode_batch(batch, num_threads=2)]
    plain = ctc.Decoder(decoder.labels).decode_batch(batch)
    assert texts != [best.text for best in plain]
    return texts


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pool_gives_the_same_texts(decoder, expected, method):
    assert on_pool.transcribe(decoder, model, IDS, 2, method) == expected


def decode_on_threads(decoder, pipe):
    pipe.send(decoder.decode_batch(list(map(model, IDS)), num_threads=2))


def test_threads_work_in_a_fork_of_a_process_that_used_them(decoder, expected):
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    child = context.Process(
        target=decode_on_threads, args=(decoder, theirs), daemon=True
    )
    child.start()
    theirs.close()
    results = ours.recv()
    child.join()
    assert [best.text for best in results] == expected
    assert results[0].words == decoder.decode(model(IDS[0])).words
