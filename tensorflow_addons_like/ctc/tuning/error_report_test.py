"""`ErrorRates.report`, read back as a person would read it."""

import copy
import dataclasses
import pickle
import random
import re
import string
import unicodedata

import pytest

from tensorflow_addons_like import ctc

LETTERS = ["", "|", "'", *string.ascii_lowercase]


def hotwords_in(rates):
    section = rates.report().partition("hotword\n")[2].partition("\n\n")[0]
    rows = (line.split(maxsplit=3) for line in section.splitlines())
    return {row[3]: tuple(map(int, row[:3])) for row in rows}


def rows_of(report, name):
    return re.findall(rf"^  {name}: *(.*)$", report, re.M)


def columns(text):
    seen = (c for c in text if unicodedata.category(c) not in ("Mn", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(c) == "W") for c in seen)


def test_a_whole_report():
    references = {"a": "all right", "b": "so we met Kara there"}
    texts = {"a": "all right", "b": "we met Cara there at once"}
    assert ctc.error_rates(references, texts, hotwords=["kara", "x"]).report() == (
        """\
  rate  errors  substitutions  deletions  insertions  length
57.14%       4              1          1           2       7  words
41.38%      12              1          3           8      29  characters

Hotwords: hits 0, misses 1, false alarms 0
hits  misses  false alarms  hotword
   0       1             0  kara

Substitutions of words: 1
  1  Kara  -> Cara

Deletions of words: 1
  1  so

Insertions of words: 2
  1  at
  1  once

Texts, with the most errors first:

b: 4 errors in 5 words
  ref:  so we met Kara there ** ****
  text: ** we met Cara there at once
        D         S          I  I

a: 0 errors in 2 words
  ref:  all right
  text: all right
"""
    )


@pytest.mark.parametrize("unit", ["word", "character"])
def test_the_report_has_the_texts_and_the_rates_counts(unit):
    rng = random.Random(0)
    if unit == "word":
        gap, units = (
            " ",
            [*"abcdefghijklmnopqrstuvwxyz", "longer", "é", "e\u0301", "港"],
        )
    else:
        gap, units = "", "我们喜欢港口一二三四五六七八九十ab"
    references, texts = (
        [gap.join(rng.choices(units, k=rng.randrange(150))) for _ in range(20)]
        for _ in range(2)
    )
    rates = ctc.error_rates(references, texts)
    report, errors = rates.report(), getattr(rates, f"{unit}s")
    assert max(map(columns, report.splitlines())) <= 100
    sections = report.split("\n\n")
    marks = "".join(re.findall(r"^ {8}[ SDI]+$", report, re.M))
    counts = errors.substitutions, errors.deletions, errors.insertions
    for section, mark, count in zip(sections[1:4], "SDI", counts, strict=True):
        title, *rows = section.splitlines()
        assert title.endswith(f" of {unit}s: {count}")
        assert sum(int(row.split()[0]) for row in rows) == marks.count(mark) == count
    for item in report.split("\n\nitem ")[1:]:
        number = int(item.partition(":")[0])
        for name, side in ("ref", references), ("text", texts):
            shown = gap.join(rows_of(item, name)).replace("*", "")
            assert gap.join(shown.split()) == side[number]


@pytest.mark.parametrize("word", ["港口", "cafe\u0301", "\u0301", "שלום", "เมื่อ"])
def test_columns_line_up(word):
    text = "and several more words"
    report = ctc.error_rates(f"{word} {text} X", f"abc {text} Y").report()
    rows = report.splitlines()[-3:]
    assert [row[-1] for row in rows] == ["X", "Y", "S"]
    assert len(set(map(columns, rows))) == 1


def test_characters_keep_their_marks_and_show_a_lost_space():
    report = ctc.error_rates("เมื่อเช้า นี้", "เมื่อเชานี้").report()
    assert rows_of(report, "ref") == ["เมื่อเช◌้า␣นี้"]
    assert rows_of(report, "text") == ["เมื่อเช*า*นี้"]


def test_a_word_longer_than_a_line_wraps():
    words = " so" * 100
    report = ctc.error_rates("a" * 250 + words, "b" + words).report()
    assert max(map(len, report.splitlines())) == 100
    assert "".join(rows_of(report, "ref")).count("a") == 250


def test_no_text_steers_a_terminal():
    bad = "\x1b[2J\x9b\x07\b\u202e\udc80"
    name = f"{bad}\r\n\u2028"
    for word in "word", "港口" * 20:
        texts = {name: f"{word} {bad}\n"}, {name: bad[::-1]}
        report = ctc.error_rates(*texts, hotwords=[bad[:-1]]).report()
        assert report.replace("\n", "").isprintable()
        assert r"\u202e\udc80\r\n\u2028: " in report


@pytest.mark.parametrize(
    ("phrase", "reference", "text", "counts"),
    [
        ("kara", "kara kara kara", "kara", (1, 2, 0)),
        ("kara", "so kara", "kara kara karate ankara", (1, 0, 1)),
        ("KARA", "“Kara,” he said", "kara", (1, 0, 0)),
        ("Don", "don", "don't", (0, 1, 0)),
        ("New York", "new  york, new york", "new yorker new, york new york", (1, 1, 0)),
        ("ha ha", "ha ha ha", "ha ha ha ha", (1, 0, 1)),
        ("O’Neil", "O'Neil", "o’neil", (1, 0, 0)),
        ("café", "cafe\u0301", "cafe", (0, 1, 0)),
        ("C++", "C++ and C", "C", (0, 1, 0)),
        ("人权", "世界 人 权 宣言", "人权和人权", (1, 0, 1)),
        ("iPhone", "我的iPhone坏了", "我的 iphone 坏了", (1, 0, 0)),
        ("เช้า", "เมื่อเช้านี้", "เมื่อเชานี้", (0, 1, 0)),
        ("민수", "민수가 왔다", "김민수 민수", (1, 0, 0)),
    ],
)
def test_a_hotwords_occurrences(phrase, reference, text, counts):
    rates = ctc.error_rates(reference, text, hotwords=[phrase])
    assert hotwords_in(rates) == {phrase: counts}


def test_a_miss_in_one_item_is_not_made_good_in_another():
    rates = ctc.error_rates(["a b", "c"], ["c", "a b"], hotwords={"a b": 2, "b": 1})
    assert hotwords_in(rates) == {"a b": (0, 1, 1), "b": (0, 1, 1)}


def test_a_decoders_hotwords_are_folded_as_the_texts_are():
    decoder = ctc.Decoder(LETTERS, hotwords=[ctc.Hotword("Café Noël"), "kara"])
    texts = "At the Cafe Noel, Kara!", "at the Café Noël"
    assert hotwords_in(ctc.error_rates(*texts, fold_to=decoder, hotwords=["Kara"])) == {
        "Café Noël": (1, 0, 0),
        "kara": (0, 1, 0),
    }
    assert hotwords_in(ctc.error_rates(*texts, hotwords=decoder))["Café Noël"][2] == 1


def test_labels_without_spaces_have_hotwords_anywhere():
    decoder = ctc.Decoder(["", *"ACGT"], hotwords=["GAT"])
    rates = ctc.error_rates("CCGATT" * 9, "CCGATT" * 8, fold_to=decoder)
    assert hotwords_in(rates) == {"GAT": (8, 1, 0)}
    assert "6 errors in 54 characters" in rates.report()


def test_an_items_hotwords_count_in_it_alone():
    references, texts = {"x": "a b", "y": "a b"}, {"x": "a", "y": "b"}
    for lists in {"x": ["a"]}, [["a"], None]:
        rates = ctc.error_rates(references, texts, item_hotwords=lists)
        assert hotwords_in(rates) == {"a": (1, 0, 0)}
    with pytest.raises(ValueError, match="1 lists for 2 texts"):
        ctc.error_rates(references, texts, item_hotwords=[["a"]])


def test_sums_and_copies_keep_the_texts():
    references, texts = ["a b", "c", ""] * 1000, ["a", "c", "d"] * 1000
    whole = ctc.error_rates(references, texts, hotwords=["b"])
    pairs = zip(references, texts, strict=True)
    total = sum((ctc.error_rates(*x, hotwords=["b"]) for x in pairs), ctc.ErrorRates())
    stored = pickle.dumps(total)
    assert b"tuning" not in stored
    for rates in total, pickle.loads(stored), copy.deepcopy(total):
        assert rates.report() == whole.report()


def test_rates_are_still_two_counts():
    rates = ctc.error_rates("a b", "a c")
    bare = ctc.ErrorRates(**vars(rates))
    assert (bare, hash(bare), repr(bare)) == (rates, hash(rates), repr(rates))
    assert dataclasses.astuple(rates) == ((1, 0, 0, 2), (1, 0, 0, 3))
    assert "without their texts" not in rates.report()
    assert "without their texts" in bare.report()
    assert "without their texts" in (bare + rates).report()
