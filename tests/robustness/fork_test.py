"""A process may fork while its other threads are reading results."""

import signal
import threading

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.robustness.child import outcome


class Stuck:
    """In the place of the core's result: a thread that reads it has to wait."""

    def __init__(self):
        self.entered, self.released = threading.Event(), threading.Event()

    def __getattr__(self, name):
        self.entered.set()
        self.released.wait()
        return [] if name in ("labels", "tokens", "words") else list


@pytest.mark.parametrize(
    "name", ["labels", "tokens", "words", "text", "stable", "new_words"]
)
def test_a_child_does_not_wait_for_its_parents_threads(name):
    stream = ctc.Decoder(["", "a"]).stream()
    partial, result = stream.feed(np.eye(2)), stream.finish()
    own = result if name in ("labels", "tokens", "words") else partial
    stuck = Stuck()
    thread = threading.Thread(target=getattr, args=(type(own)(stuck), name))
    thread.start()
    stuck.entered.wait()

    def read():
        signal.alarm(20)
        return getattr(own, name)

    report = outcome(read)
    stuck.released.set()
    thread.join()
    assert report == f"returned {getattr(own, name)!r}"
    assert getattr(own, name) is getattr(own, name)
