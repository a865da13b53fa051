"""Memory stays flat, and running out of it is an exception."""

import contextlib
import pathlib
import resource

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import hosts, toy
from tools.hosts import soak

LOGITS, _ = toy.batch(["the ?oat"] * 4)


def test_short_soak(host):
    # Under ONNX Runtime memory levels off only after some 2,000 calls.
    calls = 10_000 if isinstance(host, hosts.Onnx) else 1000
    readings = soak.soak(host, calls, with_bad=True)
    assert soak.is_flat(readings, host, with_bad=True), readings


def test_the_soak_sees_a_leak():
    class Leaky(hosts.NumPy):
        kept = []  # noqa: RUF012

        def module(self, *arguments):
            call = super().module(*arguments)
            return lambda *x, **y: self.kept.append(call(*x, **y)) or self.kept[-1]

    assert not soak.is_flat(soak.soak(Leaky(), 4000, True), Leaky(), True)


@contextlib.contextmanager
def address_space_left(megabytes):
    pages = int(pathlib.Path("/proc/self/statm").read_text().split()[0])
    limits = resource.getrlimit(resource.RLIMIT_AS)
    cap = pages * resource.getpagesize() + (megabytes << 20)
    resource.setrlimit(resource.RLIMIT_AS, (cap, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)


@pytest.mark.parametrize("items", [1, 4])
def test_a_search_runs_out_of_memory(host, items):
    # Nothing is pruned, so the second frame has 16 million candidates.
    decoder = ctc.Decoder(
        ["", *(chr(0x4E00 + i) for i in range(4000))],
        beam_width=65536,
        beam_margin=-1,
        label_selection_size=0,
        label_selection_margin=-1,
        input_type="logits",
    )
    module = host.module(decoder)
    noise = np.random.default_rng(0).random((items, 2000, 4001), np.float32)
    emissions, short = host.tensor(noise), host.tensor(noise[:, :1])
    before = host.plain(module(short))  # Also starts the host's threads.
    with pytest.raises(host.out_of_memory) as error, address_space_left(32):
        module(emissions)
    assert error.type is MemoryError or "out of memory" in str(error.value)
    assert host.plain(module(short)) == before


def test_the_results_run_out_of_memory(host):
    if isinstance(host, hosts.NumPy | hosts.C):
        pytest.skip("it fills up no n-best list; tests/robustness starves it")
    module = host.module(toy.decoder(), 65536)
    emissions = host.tensor(np.tile(LOGITS[:, :2], (8, 1, 1)))
    module(host.tensor(LOGITS[:2]))
    with pytest.raises(host.out_of_memory) as error, address_space_left(32):
        module(emissions)
    assert error.type is MemoryError or "memory" in str(error.value)
    assert host.plain(module(host.tensor(LOGITS[:1])))["text"][0][0] == "the boat"
