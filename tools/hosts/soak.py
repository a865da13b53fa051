"""Makes many calls in one host, bad ones among them, and fails if memory grows."""

import argparse
import ctypes
import functools
import gc
import itertools
import mmap
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from tests.support import hosts, toy

_CHECKPOINTS = 10
_BAD_SHARE = 1 / 4
# Under the smallest block that could leak, once a call in twenty.
_ALLOWED_BYTES_PER_CALL = 1.5
# For pools that fill at no fixed time, such as the decoder's search for each thread.
_ALLOWED_BYTES = 256 << 10


class _MallocInfo(ctypes.Structure):
    _fields_ = (("counts", ctypes.c_size_t * 10),)


def bytes_in_use() -> int:
    """What malloc has handed out, which shows a leak long before resident memory."""
    gc.collect()
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = _MallocInfo
    counts = mallinfo2().counts
    mapped, from_arenas, python_block = counts[4], counts[7], 16
    return int(mapped + from_arenas + python_block * sys.getallocatedblocks())


def resident_bytes() -> int:
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * mmap.PAGESIZE


def _refuse(error: type[Exception], module: hosts.Module, *inputs: object) -> None:
    try:
        module(*inputs)
    except error:
        return
    raise AssertionError("a bad input was accepted")


def _tensorflow_calls(
    host: hosts.TensorFlow, with_bad: bool
) -> Iterator[list[Callable[[], object]]]:
    """Yields, turn by turn, the calls that only TensorFlow has."""
    import tensorflow as tf

    import tensorflow_addons_like.tensorflow as tfal_tf

    def compiled(function: Callable[..., Any]) -> Any:
        is_graph = isinstance(host, hosts.TfFunction)
        return tf.function(function, autograph=False) if is_graph else function

    decoder, logits = toy.decoder(), toy.speak("the ?oat")
    module = tfal_tf.CTCDecoder(decoder, 2, padded=True, top_k=True)
    decode, feed = compiled(module), compiled(tfal_tf.CTCDecoder(decoder).feed)
    abandon = compiled(tfal_tf.CTCDecoder(decoder, stream_timeout=1e-9).feed)
    batch, first, second, damaged = map(
        host.tensor, (logits[None], logits[:8], logits[8:], logits[8:] * np.nan)
    )
    top_k = decoder.top_k(batch)

    def expect(output: Any) -> None:
        if (got := output.text.numpy()) != b"the boat":
            raise AssertionError(f"the stream gave {got!r}")

    def refuse_expired(stream_id: Any) -> None:
        _refuse(tf.errors.FailedPreconditionError, abandon, stream_id, second)

    for turn in itertools.count():
        # Never the same id twice, so that a record without bounds would show.
        name = tf.constant(f"caller {turn}")
        bad = (
            functools.partial(refuse_expired, name),
            functools.partial(_refuse, host.bad_value, feed, name, damaged),
        )
        yield [
            functools.partial(decode, (batch, top_k)[turn % 2]),
            functools.partial(abandon, name, first),
            functools.partial(feed, name, first),
            *([bad[turn % 2]] if with_bad else []),
            lambda n=name: expect(feed(n, second, True)),  # type: ignore[misc]
        ]


def _calls(host: hosts.Host, with_bad: bool) -> Iterator[Callable[[], object]]:
    """Yields good and bad calls without end."""
    decoder = toy.decoder()
    best, nbest = host.module(decoder), host.module(decoder, 3)
    logits, frames = toy.batch(["the ?oat sails", "a café", ""])
    emissions, lengths = host.tensor(logits), host.tensor(frames)
    damaged = logits.copy()
    damaged[1, 5, 2] = np.nan
    bad_inputs = [
        (host.tensor(damaged), lengths),
        (host.tensor(logits[:, :, 1:]), lengths),
        (host.tensor(logits[0]), lengths),
        (emissions, host.tensor(frames + 1)),
        (emissions, host.tensor(frames[1:])),
    ]

    is_checked = itertools.cycle([True] + [False] * 14)

    refuse = functools.partial(_refuse, host.bad_value)
    own_calls = (
        _tensorflow_calls(host, with_bad)
        if isinstance(host, hosts.TensorFlow)
        else itertools.repeat([])
    )

    def expect(text: str, *inputs: object) -> None:
        output = best(*inputs)
        # Reading TensorFlow's ragged fields takes far longer than the call.
        if next(is_checked) and (got := host.plain(output)["text"][0]) != text:
            raise AssertionError(f"decoded {got!r}, not {text!r}")

    for turn in itertools.count():
        # Never the same list twice, so that a cache without bounds would show.
        hotwords = ["coat", "z" + "".join("abcdefghij"[int(d)] for d in str(turn))]
        bad = bad_inputs[turn % len(bad_inputs)]
        yield lambda: expect("the boat sails", emissions, lengths)
        yield lambda h=hotwords: expect("the coat sails", emissions, None, h)  # type: ignore[misc]
        yield lambda: nbest(emissions, lengths)
        if with_bad:
            yield lambda b=bad, m=(best, nbest)[turn % 2]: refuse(m, *b)  # type: ignore[misc]
        yield from next(own_calls)


class Reading(NamedTuple):
    calls: int
    in_use: int
    resident: int


def soak(host: hosts.Host, count: int, with_bad: bool) -> list[Reading]:
    """Returns readings at even intervals."""
    calls, step = _calls(host, with_bad), count // _CHECKPOINTS
    readings = []
    for checkpoint in range(1, _CHECKPOINTS + 1):
        for call in itertools.islice(calls, step):
            call()
        readings.append(Reading(checkpoint * step, bytes_in_use(), resident_bytes()))
    return readings


def is_flat(readings: list[Reading], host: hosts.Host, with_bad: bool) -> bool:
    """Skips the warm-up, and takes the least of three readings: pools come and go."""
    early, late = readings[2:5], readings[-3:]
    growth = min(r.in_use for r in late) - min(r.in_use for r in early)
    per_call = _ALLOWED_BYTES_PER_CALL
    per_call += with_bad * _BAD_SHARE * host.bytes_kept_per_failure
    return growth <= _ALLOWED_BYTES + per_call * (late[0].calls - early[0].calls)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("host", choices=hosts.HOSTS)
    parser.add_argument("--calls", type=int, default=100_000)
    parser.add_argument("--good-only", action="store_true", help="make no bad calls")
    arguments = parser.parse_args()
    host, with_bad = hosts.HOSTS[arguments.host](), not arguments.good_only
    readings = soak(host, arguments.calls, with_bad)
    print("   calls  in use, MB  resident, MB")
    for calls, in_use, resident in readings:
        print(f"{calls:8,} {in_use / 1e6:11.3f} {resident / 1e6:13.1f}")
    if not is_flat(readings, host, with_bad):
        sys.exit("Memory grows.")
    if with_bad and host.bytes_kept_per_failure:
        print("Memory grows by no more than the framework keeps of any op that fails.")
    else:
        print("Memory is flat.")


if __name__ == "__main__":
    main()
