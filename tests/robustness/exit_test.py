"""A program may end while a daemon thread is inside the core."""

import pytest

from tests.robustness.child import run_python

PROGRAM = """
import threading, time
import numpy as np

decoder = ctc.Decoder(["", "a", "b"])
frames = np.broadcast_to(np.float32([0, -1, -2]), (10**9, 3))
model = ctc.LanguageModel.build(map(str, range(2000)))
started = threading.Event()

def work():
    while True:
        started.set()
        {call}

class SlowExit:
    def __del__(self, sleep=time.sleep):
        sleep(0.3)

sys.modules["slow_exit"] = SlowExit()
threading.Thread(target=work, daemon=True).start()
started.wait()
"""


@pytest.mark.parametrize(
    "call",
    [
        "decoder.decode(frames[:1000])",
        "decoder.decode(frames)",
        "decoder.decode_batch([frames] * 2, num_threads=2)",
        "model.save_arpa('/dev/null')",
    ],
)
def test_the_process_ends_cleanly(call):
    result = run_python(PROGRAM.format(call=call))
    assert (result.returncode, result.stderr) == (0, "")
