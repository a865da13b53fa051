"""Input at a limit works, and input past one is refused, both in bounded memory."""

import bz2
import gzip
import itertools
import lzma
import subprocess

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.robustness.child import MIB, outcome

CLASSES = 1 << 20
BEAM = 1 << 16
HOTWORDS = 1_000_000
DIGITS = ["", " ", *"0123456789"]


def say(labels, classes):
    """Logits in which each label is followed by a blank, class 0."""
    logits = np.full((2 * len(labels), classes), -40, np.float32)
    logits[np.arange(0, len(logits), 2), labels] = 0
    logits[1::2, 0] = 0
    return logits


def say_digits(text):
    return say([DIGITS.index(letter) for letter in text], len(DIGITS))


def without_pruning(labels, **options):
    return ctc.Decoder(
        labels,
        beam_margin=-1,
        label_selection_size=0,
        label_selection_margin=-1,
        **options,
    )


PAST = {
    "one class too many": (lambda: ctc.Decoder([""] * (CLASSES + 1)), CLASSES),
    "endless classes": (lambda: ctc.Decoder(itertools.repeat("")), CLASSES),
    "beam": (lambda: ctc.Decoder(DIGITS, beam_width=BEAM + 1), BEAM),
    "vast beam": (lambda: ctc.Decoder(DIGITS, beam_width=2**32 + 1), BEAM),
    "order": (lambda: ctc.LanguageModel.build(["a"], order=33), 32),
    "vast order": (lambda: ctc.LanguageModel.build(["a"], order=2**32 + 1), 32),
    "one hotword too many": (
        lambda: ctc.Decoder(DIGITS, hotwords=["1"] * (HOTWORDS + 1)),
        HOTWORDS,
    ),
    "endless phrases to find": (
        lambda: ctc.Decoder(DIGITS).find(say_digits("1"), itertools.repeat("1")),
        HOTWORDS,
    ),
    "a call's endless hotwords": (
        lambda: ctc.Decoder(DIGITS).stream(hotwords=itertools.repeat("1")),
        HOTWORDS,
    ),
}


@pytest.mark.parametrize("case", PAST)
def test_past_a_limit_the_error_names_it(case):
    call, limit = PAST[case]
    report = outcome(call, spare=100 * MIB)
    assert report.startswith("ValueError")
    assert f"limit of {limit}" in report


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_a_corpus_that_is_one_endless_line_is_refused(module, tmp_path):
    path = tmp_path / "corpus"
    path.write_bytes(module.compress(b"fine\n") + module.compress(b"a" * MIB) * 4000)
    with module.open(path, "rt") as file:
        report = outcome(lambda: ctc.LanguageModel.build(file), spare=100 * MIB)
    assert report.startswith("ValueError")
    assert "line 2 is longer than the limit of 1 MiB" in report


@pytest.mark.parametrize("kind", [ctc.Decoder, ctc.LanguageModel])
def test_an_endless_device_is_refused(kind):
    report = outcome(lambda: kind.load("/dev/zero"), spare=100 * MIB)
    assert report.startswith("FormatError")


@pytest.mark.parametrize("kind", [ctc.Decoder, ctc.LanguageModel])
def test_a_pipe_is_not_read_far_past_the_files_end(kind, tmp_path):
    path = tmp_path / "saved"
    ctc.Decoder(DIGITS, lm=ctc.LanguageModel.build(["1 2"])).save(path)
    with subprocess.Popen(["cat", path, "/dev/zero"], stdout=subprocess.PIPE) as cat:
        pipe = f"/dev/fd/{cat.stdout.fileno()}"
        report = outcome(lambda: kind.load(pipe), spare=100 * MIB)
    assert report.startswith("FormatError")
    assert f"too long: its header says {path.stat().st_size} bytes" in report


def test_a_compressed_model_is_not_inflated_far_past_its_end(tmp_path):
    path = tmp_path / "saved"
    ctc.LanguageModel.build(["1 2"]).save(path)
    padding = gzip.compress(bytes(MIB)) * 4000
    path.write_bytes(gzip.compress(path.read_bytes()) + padding)
    report = outcome(lambda: ctc.LanguageModel.load(path), spare=100 * MIB)
    assert report.startswith("FormatError")
    assert "too long" in report


def test_the_highest_order_and_the_longest_line(tmp_path):
    words = [f"{i:x}" * 100 for i in range(40)]
    (tmp_path / "corpus").write_text(" ".join(words).ljust(MIB) + "\n")
    with open(tmp_path / "corpus") as file:
        model = ctc.LanguageModel.build(file, order=32)
    model.save_arpa(tmp_path / "arpa")
    loaded = ctc.LanguageModel.load(tmp_path / "arpa")
    assert loaded.counts[31] == len(words) + 2 - 31
    assert loaded.score(words) == pytest.approx(model.score(words))


def test_the_most_classes():
    def decode():
        decoder = ctc.Decoder(["", *(f"{i}," for i in range(1, CLASSES))])
        return decoder.decode(say([CLASSES - 1, 1], CLASSES)).text

    assert outcome(decode, spare=600 * MIB) == "returned '1048575,1,'"


def test_the_most_hotwords():
    def decode():
        decoder = ctc.Decoder(DIGITS, hotwords=map(str, range(HOTWORDS)))
        return round(decoder.decode(say_digits("0 999999 1000000")).hotword_score, 2)

    # The least weight for "0", and 16 - ln(HOTWORDS) for "999999".
    assert outcome(decode, spare=600 * MIB) == "returned 3.18"


def test_a_beam_width_that_is_not_used_takes_no_memory():
    def open_streams():
        decoder = ctc.Decoder(DIGITS, beam_width=BEAM)
        streams = [decoder.stream() for _ in range(100)]
        return {stream.feed(say_digits("12 3")).text for stream in streams}

    assert outcome(open_streams, spare=20 * MIB) == "returned {'12 3'}"


def test_the_widest_beam_fills_up():
    def count_texts():
        decoder = without_pruning(["", *"abcdef"], beam_width=BEAM)
        logits = np.random.default_rng(0).normal(size=(9, 7))
        return len({best.text for best in decoder.decode_nbest(logits, 2 * BEAM)})

    assert outcome(count_texts, spare=300 * MIB) == f"returned {BEAM}"


def test_memory_does_not_follow_beam_times_classes():
    # Every extension ties, so that no bound rules one out.
    def decode():
        decoder = without_pruning(["", *map(str, range(1999))], beam_width=2000)
        return len(decoder.decode_nbest(np.zeros((2, 2000)), 3))

    assert outcome(decode, spare=150 * MIB) == "returned 3"
