import gzip
import re
from pathlib import Path

import numpy as np
import pytest

DECODE = "decode calls --refs refs --hotwords names --item-hotwords own"


@pytest.fixture(autouse=True)
def files(tfal, speak):
    Path("calls").mkdir()
    np.save("calls/a.npy", speak("to new york"))
    np.save("calls/b.npy", speak("ask bob or ann"))
    Path("refs").write_text("a\tTo New York, Bob!\nb\tAsk Tom or Ann.\n")
    Path("names").write_text("New York\t0\nBob\t0\nnever\t0\n")
    Path("own").write_text("a\tAnn\nb\tTom\n")


def contents():
    return {x: x.read_bytes() for x in Path().rglob("*") if x.is_file()}


def test_the_report_adds_to_what_is_printed(tfal):
    plain = tfal(DECODE)
    assert tfal(f"{DECODE} --errors errors.txt") == plain
    report = Path("errors.txt").read_text()
    assert "25.00% (2/8)" in plain.err and re.search(r"25.00% +2 .* 8  words", report)
    assert re.findall(r"^ +(\d) +(\d) +(\d)  (\D+)$", report, re.M)[:2] == [
        ("0", "1", "1", "Bob"),
        ("0", "1", "0", "Tom"),
    ]
    assert "Hotwords: hits 1, misses 2, false alarms 1" in report
    assert "a: 1 error in 4 words\n  ref:  to new york bob\n" in report
    assert tfal(f"{DECODE} --errors -").out == plain.out + report


def test_a_bad_item_is_left_out(tfal):
    Path("calls/a.npy").write_bytes(b"cut")
    assert tfal(f"{DECODE} --errors errors.txt").status == 1
    assert re.findall(r"^(\w): ", Path("errors.txt").read_text(), re.M) == ["b"]


def test_a_report_among_the_inputs_is_written_again(tfal):
    for _ in range(2):
        assert tfal(f"{DECODE} --errors calls/errors.txt.gz").status == 0
    for _ in range(2):  # Emissions may have this suffix.
        assert tfal(f"{DECODE} --errors calls/errors.tsv").status == 0
    assert b"tom  -> bob" in gzip.decompress(Path("calls/errors.txt.gz").read_bytes())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("decode calls --errors e", "pass --refs"),
        (f"{DECODE} --errors refs", "is an input too"),
        (f"{DECODE} --errors ./own", "is an input too"),
        (f"{DECODE} --errors calls/a.npy", "is in the input calls"),
        (f"{DECODE} --errors e --output ./e", "--errors and --output name one file"),
        (f"{DECODE} --errors absent/e", "not in a folder that exists"),
        (f"{DECODE} --errors calls", "Is a directory"),
    ],
)
def test_mistakes_are_found_before_the_work(tfal, line, message):
    before = contents()
    status, out, err = tfal(line)
    assert (status, out, message in err) == (1, "", True)
    assert contents() == before
