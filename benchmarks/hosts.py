"""Compares the decoder in each framework with the NumPy interface."""

import argparse
import concurrent.futures
import dataclasses
import functools
import itertools
import pathlib
import tempfile
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from benchmarks import data, measure
from tensorflow_addons_like import ctc
from tests.support import hosts
from tools.hosts import soak

_BATCH = 32
_ROUNDS = 30
_MEMORY_ROUNDS = 25
# The hosts that share a process.
_FRAMEWORKS = {
    "tensorflow": ["tensorflow", "tf.function"],
    "torch": ["torch", "torchscript"],
    "onnx": ["onnx"],
}


@dataclasses.dataclass(frozen=True)
class _Job:
    dataset: data.DataSet
    decoder_file: pathlib.Path

    def batches(self, host: hosts.Host) -> list[tuple[Any, Any]]:
        """The whole batches; or if the set is too small for one, all of it."""
        emissions, lengths = self.dataset.padded()
        starts = range(0, max(len(lengths) - _BATCH, 0) + 1, _BATCH)
        return [
            (
                host.tensor(emissions[i : i + _BATCH]),
                host.tensor(lengths[i : i + _BATCH]),
            )
            for i in starts
        ]

    def calls(
        self, host: hosts.Host, read: Callable[[Any], object] = lambda output: output
    ) -> list[Callable[[], object]]:
        """One for each batch."""
        module = host.module(ctc.Decoder.load(self.decoder_file))
        return [
            functools.partial(lambda batch: read(module(*batch)), batch)
            for batch in self.batches(host)
        ]


def _texts(hypotheses: list[ctc.Hypothesis]) -> list[str]:
    return [hypothesis.text for hypothesis in hypotheses]


def _times(framework: str, threads: int, jobs: list[_Job]) -> list[dict[str, float]]:
    """For each job, the seconds of the framework's hosts and of NumPy beside them."""
    made = {name: hosts.HOSTS[name]() for name in ["numpy", *_FRAMEWORKS[framework]]}
    for host in made.values():
        host.set_threads(threads)
    times = []
    for job in jobs:
        calls = {name: job.calls(host) for name, host in made.items()}
        calls["numpy"] = job.calls(made["numpy"], _texts)
        calls["all fields"] = job.calls(made["numpy"], made["numpy"].plain)
        # Each batch's own best time, as a short call more often meets a calm spell.
        seconds = measure.best_times(
            list(itertools.chain(*calls.values())), _ROUNDS, seconds=0
        )
        sums = np.reshape(seconds, (len(calls), -1)).sum(axis=1)
        times.append(dict(zip(calls, sums, strict=True)))
    return times


def _memory(framework: str, job: _Job) -> list[str]:
    """What one module adds to resident memory, then many calls, then a second one."""
    host = hosts.HOSTS[framework]()
    batches = job.batches(host)
    host.module(ctc.Decoder(job.dataset.labels))(*batches[0])  # Starts the framework.
    before = soak.resident_bytes()
    modules = [host.module(ctc.Decoder.load(job.decoder_file))]
    readings = [soak.resident_bytes()]
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        for _ in range(_MEMORY_ROUNDS):
            list(pool.map(lambda batch: modules[0](*batch), batches))
    readings.append(soak.resident_bytes())
    modules.append(host.module(ctc.Decoder.load(job.decoder_file)))
    readings.append(soak.resident_bytes())
    return [framework, *(f"{(reading - before) / 1e6:.0f}" for reading in readings)]


def _speed_rows(framework: str, jobs: list[_Job]) -> Iterator[list[str]]:
    by_threads = [
        measure.in_new_process(_times, framework, count, jobs) for count in (1, 2)
    ]
    for job, one, two in zip(jobs, *by_threads, strict=True):
        frames = sum(lengths.sum() for _, lengths in job.batches(hosts.NumPy()))
        for name in ["numpy", *_FRAMEWORKS[framework]]:
            yield [
                job.dataset.name,
                name,
                f"{frames / one[name]:,.0f}",
                *(f"{one[name] / one[base]:.2f}" for base in ("numpy", "all fields")),
                f"{one[name] / two[name]:.2f}×",
            ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=data.user_path)
    parser.add_argument("--framework", choices=_FRAMEWORKS, help="default: all")
    arguments = parser.parse_args()
    frameworks = [arguments.framework] if arguments.framework else list(_FRAMEWORKS)
    lm = ctc.LanguageModel.load(data.model_path(arguments.folder))
    with tempfile.TemporaryDirectory() as scratch:
        jobs = [
            _Job(dataset, pathlib.Path(scratch, dataset.name))
            for dataset in data.load_speech_sets(arguments.folder)
        ]
        for job in jobs:
            decoder = ctc.Decoder(job.dataset.labels, lm=lm)
            decoder.save(job.decoder_file)
        measure.print_table(
            f"Batches of {_BATCH}, with the model and the default options",
            [
                "Set",
                "Host",
                "Frames/s, 1 thread",
                "Time ÷ NumPy's for text alone",
                "Time ÷ NumPy's for all fields",
                "Gain from a second thread",
            ],
            (row for name in frameworks for row in _speed_rows(name, jobs)),
        )
        calls = _MEMORY_ROUNDS * len(jobs[0].batches(hosts.NumPy()))
        size = jobs[0].decoder_file.stat().st_size
        measure.print_table(
            f"Resident MB added by a decoder whose file has {size / 1e6:.0f} MB",
            [
                "Host",
                "One module",
                f"After {calls} calls from 4 threads",
                "Two modules",
            ],
            (measure.in_new_process(_memory, name, jobs[0]) for name in frameworks),
        )


if __name__ == "__main__":
    main()
