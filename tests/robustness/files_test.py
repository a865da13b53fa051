"""A decoder's file when it is damaged, and when its saving goes wrong.

ctc/language_model_files_test.py does the same for a model's.
"""

import os
import pathlib
import resource
import shutil
import signal
import subprocess

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.robustness.child import outcome, run_python

LABELS = ["", " ", "a", "b"]
EMISSIONS = np.random.default_rng(0).normal(size=(30, len(LABELS)))


@pytest.fixture
def decoder():
    model = ctc.LanguageModel.build(["a ab", "ab ba b"])
    return ctc.Decoder(LABELS, lm=model, hotwords={"a b": 2}, vocabulary=["a", "b"])


@pytest.fixture
def path(decoder, tmp_path):
    decoder.save(tmp_path / "model.ctc")
    return tmp_path / "model.ctc"


@pytest.mark.parametrize("kind", ["vocabulary", "pattern", "lexicon"])
def test_every_truncation_and_changed_byte_is_refused(decoder, path, kind):
    if kind == "pattern":
        decoder.with_options(vocabulary=None, pattern="a(-b)+ b", joiner="-").save(path)
    elif kind == "lexicon":
        decoder.with_options(
            vocabulary=None,
            lexicon={"ab": ["a b"]},
            lm=ctc.LanguageModel.mix([decoder.options["lm"]] * 2),
            hotwords=[ctc.Hotword("X", sounds_like=["ab"])],
            hotword_weight="auto",
        ).save(path)
    load = ctc.Decoder.load
    data = path.read_bytes()
    with open(path, "r+b", buffering=0) as file:
        for at, byte in enumerate(data):
            os.pwrite(file.fileno(), bytes([byte ^ (1 + at % 255)]), at)
            with pytest.raises(ctc.FormatError):
                load(path)
            os.pwrite(file.fileno(), bytes([byte]), at)
        load(path)
        for size in reversed(range(len(data))):
            file.truncate(size)
            with pytest.raises(ctc.FormatError):
                load(path)


def test_a_save_that_is_killed_halfway_leaves_the_old_file(path):
    old = path.read_bytes()

    def save():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
        ctc.Decoder(LABELS, hotwords=["ab"] * 5000).save(path)

    assert outcome(save) == "SIGXFSZ"
    assert path.read_bytes() == old


FILL_THE_DISK = """
import errno, os, pathlib
path = pathlib.Path(sys.argv[1], "file")
path.write_text("old")
model = ctc.LanguageModel.build(map(str, range(20_000)))
decoder = ctc.Decoder(["", *" 0123456789"], lm=model)
for save in model.save, model.save_arpa, decoder.save:
    try:
        save(path)
    except OSError as error:
        print(errno.errorcode[error.errno], path.read_text(), *os.listdir(path.parent))
"""


FILL_THE_TEMPORARY_FOLDER = """
import errno, os, pathlib
os.environ["TMPDIR"] = sys.argv[1]
path = pathlib.Path(sys.argv[1], "file")
path.write_text("old")
def build(words):
    return ctc.LanguageModel.build(map(str, range(words)), memory="1M")
# The counts of this one fit in memory, but nothing that is made of them does.
model = build(10_000)
calls = lambda _: build(200_000), model.save, model.save_arpa, lambda _: model.score("")
for call in calls:
    try:
        call(path)
    except OSError as error:
        print(errno.errorcode[error.errno], path.read_text(), *os.listdir(path.parent))
"""


@pytest.mark.parametrize(
    ("code", "failures"),
    [(FILL_THE_DISK, 3), (FILL_THE_TEMPORARY_FOLDER, 4)],
    ids=["saving", "building"],
)
def test_a_full_disk_leaves_the_old_file_and_no_litter(tmp_path, code, failures):
    # The small disk is seen only by the child, and goes when the child does.
    mount = 'mount -t tmpfs -o size=64k tmpfs "$0" && exec "$@"'
    launcher = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, tmp_path]
    if not shutil.which("unshare") or subprocess.run([*launcher, "true"]).returncode:
        pytest.skip("cannot mount a file system")
    result = run_python(code, tmp_path, launcher=launcher)
    assert result.stdout == "ENOSPC old file\n" * failures, result.stderr


def test_another_process_may_save_over_a_mapped_file(decoder, path):
    mapped = ctc.Decoder.load(path, mmap=True)
    assert str(path.resolve()) in pathlib.Path("/proc/self/maps").read_text()
    assert outcome(lambda: ctc.Decoder(["", "x"]).save(path)) == "returned None"
    assert ctc.Decoder.load(path).labels == ["", "x"]
    assert mapped.decode_nbest(EMISSIONS, 5) == decoder.decode_nbest(EMISSIONS, 5)
    assert mapped.__getstate__() == decoder.__getstate__()
