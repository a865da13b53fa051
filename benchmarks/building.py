"""Measures `tfal lm build` beside KenLM's lmplz and build_binary, on made-up text."""

import argparse
import math
import os
import pathlib
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from benchmarks import data, measure
from tensorflow_addons_like import ctc

_VOCABULARY = 2_000_000
_LENGTHS = 4, 37  # Of sentences, the end excluded.
# For 0 to 4 words of history: how often a word depends on so many, and the exponent of
# Zipf's law among what follows them. Longer histories leave less choice.
_DEPENDENCE = [0.12, 0.38, 0.24, 0.14, 0.12]
_EXPONENTS = np.array([2, 1.25, 1.7, 2.2, 2.6])
_TEST_WORDS = 100_000


def _mix(x: npt.NDArray[np.uint64]) -> npt.NDArray[np.uint64]:
    for _ in range(2):
        x = (x ^ (x >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    return x


def _spelling(rank: int) -> str:
    """Frequent words are short."""
    letters = []
    rank += 1
    while rank:
        rank, digit = divmod(rank - 1, 40)
        letters += ["tnsrldmk"[digit // 5], "eaoiu"[digit % 5]]
    return "".join(letters)


def _sentences(words: int, seed: int) -> Iterator[str]:
    """From a Markov source whose tables are hashes, so that they take no memory."""
    rng = np.random.default_rng(seed)
    ranks = np.arange(1.0, _VOCABULARY + 1)
    # As in English, frequencies fall faster past the first 10,000 words.
    cumulative = np.cumsum(1 / ((ranks + 1) * (1 + ranks / 10_000)))
    spellings = np.array([_spelling(x) for x in range(_VOCABULARY)], dtype=object)
    while words > 0:
        count = min(20_000, words // 20 + 1)
        text = np.zeros((_LENGTHS[1], count), np.uint64)
        hashes = np.ones((len(_DEPENDENCE), count), np.uint64)
        for position in range(len(text)):
            depth = rng.choice(len(_DEPENDENCE), count, p=_DEPENDENCE)
            choice = (1 - rng.random(count)) ** (-1 / (_EXPONENTS[depth] - 1))
            choice = np.where(depth, choice.clip(max=1e15), rng.random(count) * 1e15)
            key = _mix(hashes[depth, np.arange(count)] + choice.astype(np.uint64))
            text[position] = cumulative.searchsorted(key / 2.0**64 * cumulative[-1])
            hashes[1:] = _mix(hashes[:-1] + text[position] + np.uint64(1))
        lengths = rng.integers(*_LENGTHS, count).tolist()
        for row, length in zip(spellings[text.T].tolist(), lengths, strict=True):
            yield " ".join(row[:length]) + "\n"
        words -= sum(lengths)


class _Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def then(self, other: "_Cost") -> "_Cost":
        return _Cost(
            self.seconds + other.seconds,
            self.cpu_seconds + other.cpu_seconds,
            max(self.megabytes, other.megabytes),
        )


def _run(command: Sequence[object], address_space: int | None = None) -> _Cost:
    def cap() -> None:
        if address_space:
            resource.setrlimit(resource.RLIMIT_AS, (address_space, address_space))

    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            stdout=log,
            stderr=log,
            preexec_fn=cap,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            sys.exit(f"{command[0]} failed: {log.read()[-1000:].decode()}")
    return _Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1.024e-3)


def _write_text(path: pathlib.Path, words: int, seed: int) -> None:
    with open(path, "w") as file:
        file.writelines(_sentences(words, seed))


def _describe(model_file: pathlib.Path, test: pathlib.Path) -> list[str]:
    model = ctc.LanguageModel.load(model_file, mmap=True, progress=False)
    lines = test.read_text(encoding="utf-8").splitlines()
    tokens = sum(len(line.split()) + 1 for line in lines)
    perplexity = math.exp(-sum(map(model.score, lines)) / tokens)
    return [f"{perplexity:.4f}", " + ".join(f"{x:,}" for x in model.counts)]


def _rows(
    args: argparse.Namespace, prune: list[str], scratch: pathlib.Path
) -> Iterator[list[str]]:
    def row(name: str, cost: _Cost, output: pathlib.Path) -> list[str]:
        cells = [name, *(f"{x:,.1f}" for x in cost[:2]), f"{cost.megabytes:,.0f}"]
        cells.append(f"{output.stat().st_size / 1e6:,.0f}")
        if output.suffix == ".arpa":
            cells += ["", ""]
        else:  # A child's peak memory counts this process's, so keep that low.
            cells += measure.in_new_process(_describe, output, args.test)
        output.unlink()
        return cells

    memory = f"{args.gigabytes * 1024:.0f}M"
    cap = int(args.gigabytes * 2**30) if args.gigabytes >= 1 else None
    options = ["--order", args.order, "--memory", memory, "--prune", *prune]
    for name in "model.lm", "model.arpa":
        ours = [
            sys.executable,
            "-m",
            "tensorflow_addons_like",
            "lm",
            "build",
            args.text,
        ]
        cost = _run([*ours, *options, "--output", scratch / name], cap)
        yield row(f"tfal, to {name}", cost, scratch / name)
    if args.kenlm:
        arpa, binary = scratch / "kenlm.arpa", scratch / "kenlm.bin"
        files = ["--text", args.text, "--arpa", arpa, "--temp_prefix", f"{scratch}/"]
        estimating = _run([args.kenlm / "lmplz", *options, *files])
        compiling = _run([args.kenlm / "build_binary", arpa, binary])
        yield row("lmplz", estimating, arpa)
        yield row("lmplz and build_binary", estimating.then(compiling), binary)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--words", type=float, default=5e6, help="how many to make up")
    add("--text", type=data.user_path, help="the text, which is made up if missing")
    add("--test", type=data.user_path, help="other text, for perplexity")
    add("--order", type=int, default=5)
    add("--prune", action="append", help='such as "0 1 1", or "0"; may be repeated')
    add("--gigabytes", type=float, default=4, help="from 1, also our `ulimit -v`")
    add("--kenlm", type=data.user_path, help="the folder of KenLM's programs")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = pathlib.Path(folder)
        args.text = args.text or scratch / "text"
        args.test = args.test or scratch / "test"
        for path, words, seed in (
            (args.text, args.words, 0),
            (args.test, _TEST_WORDS, 1),
        ):
            if not path.exists():
                measure.in_new_process(_write_text, path, int(words), seed)
        for prune in args.prune or ["0", "0 1 1"]:
            measure.print_table(
                f"Order {args.order}, --prune {prune}",
                [
                    "Program",
                    "Seconds",
                    "CPU seconds",
                    "Peak memory, MB",
                    "File, MB",
                    "Perplexity",
                    "N-grams",
                ],
                _rows(args, prune.split(), scratch),
            )


if __name__ == "__main__":
    main()
