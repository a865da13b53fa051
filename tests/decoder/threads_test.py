"""Threads and Ctrl-C."""

import concurrent.futures
import signal
import threading

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import oracle
from tests.support.oracle import LETTERS

# Hours of work, in one frame's memory.
ENDLESS = np.broadcast_to(np.linspace(-1, 0, len(LETTERS), dtype="f4"), (10**8, 28))


def test_many_threads_share_one_decoder():
    rng = np.random.default_rng(0)
    decoder = ctc.Decoder(LETTERS, lm=oracle.word_model())
    jobs = [(oracle.mumble(rng), [rng.choice(["cat", "dog", "a"])]) for _ in range(20)]

    def work(job):
        emissions, hotwords = job
        stream = decoder.stream(hotwords=hotwords)
        stream.feed(emissions)
        return stream.finish(), decoder.decode_nbest(emissions, 3, hotwords=hotwords)

    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, jobs * 10)) == list(map(work, jobs)) * 10


def interrupt(call):
    """The timer's thread can run only if the call has released the GIL."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    main = threading.main_thread().ident
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.2, signal.pthread_kill, [main, signal.SIGINT]).start()
            call()
    finally:
        signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize(
    "call",
    [
        lambda decoder: decoder.decode(ENDLESS),
        lambda decoder: decoder.decode_nbest(ENDLESS, 2),
        lambda decoder: decoder.decode_batch([ENDLESS] * 3, num_threads=2),
        lambda decoder: decoder.decode_batch([ENDLESS[:9], ENDLESS], num_threads=2),
    ],
)
def test_a_long_call_can_be_interrupted(call):
    decoder = ctc.Decoder(LETTERS, beam_width=1000, beam_margin=-1)
    interrupt(lambda: call(decoder))
    assert decoder.decode(oracle.speak("fine")).text == "fine"


def test_an_interrupted_stream_says_that_it_is_closed():
    stream = ctc.Decoder(LETTERS, beam_width=20_000, beam_margin=-1).stream()
    interrupt(lambda: stream.feed(ENDLESS[:20_000]))
    with pytest.raises(ValueError, match=r"closed.*interrupted"):
        stream.feed(ENDLESS[:1])
