import contextlib
import functools
import json
import multiprocessing
import os
import pickle
import signal
import time
from pathlib import Path

import dask
import distributed
import numpy as np
import pytest

from examples.cluster import on_dask, on_pool
from tensorflow_addons_like import ctc

SAMPLE = Path("examples/sample").absolute()
TEXTS = dict(x.split("\t") for x in (SAMPLE / "refs.tsv").read_text().splitlines())
IDS = list(TEXTS)


def model(id):
    with np.load(SAMPLE / "emissions.npz") as arrays:
        return arrays[id]


def model_that_kills_a_worker(note, log, id):
    if id == IDS[8]:
        with contextlib.suppress(FileExistsError), note.open("x") as file:
            print(os.getpid(), file=file, flush=True)
            os.kill(os.getpid(), signal.SIGKILL)
        # The second try waits until the replacement has the decoder too.
        while len(log.read_text().split()) < 3:
            time.sleep(0.05)
    return model(id)


def arrive(log, data):
    with open(log, "a") as file:
        print(os.getpid(), file=file)
    return pickle.loads(data)


class Tracked:
    """Unpickles as the decoder, and logs the process in which it does."""

    def __init__(self, decoder, log):
        self.arguments = log, pickle.dumps(decoder)

    def __reduce__(self):
        return arrive, self.arguments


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


def test_dask_sends_it_once_and_outlives_a_worker(decoder, expected, tmp_path):
    log, victim = tmp_path / "arrivals", tmp_path / "victim"
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=tmp_path,
    )
    # A local cluster otherwise gives up on a worker that is slow to restart.
    patience = dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"})
    with patience, cluster, distributed.Client(cluster, timeout=120) as client:
        workers = set(client.run(os.getpid).values())
        fatal_model = functools.partial(model_that_kills_a_worker, victim, log)
        texts = on_dask.transcribe(client, Tracked(decoder, log), fatal_model, IDS)
    assert texts == expected
    assert int(victim.read_text()) in workers
    arrivals = list(map(int, log.read_text().split()))
    assert len(arrivals) == len(set(arrivals)) == 3
    assert workers < set(arrivals)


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
