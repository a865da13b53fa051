"""Scripts in, and cues out. Alignments are made up here, to have plain times."""

import itertools
import pickle
import re
import types

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc import _results, _script

SRT = """1
00:00:10,000 --> 00:00:11,000 X1:10 X2:20 Y1:30 Y2:40
{\\an8}<i>Salt &amp; pepper,</i>
<font color="red">please</font>

2
00:00:12,000 --> 00:00:13,000
42

3
00:00:14,000 --> 00:00:15,000
a < b --> c

"""
VTT = """WEBVTT - title
Kind: captions

STYLE
::cue { color: red }

REGION
id:left

intro
00:10.000 --> 00:11.000 line:0 region:left
<v Ann><i.loud>one</i> <00:10.500>two &lt;3</v>

NOTE 00:01 --> is no cue
at all

00:12.000 --> 00:13.000
<ruby>three<rt>3</rt></ruby>

NOTE the end

"""
TIMES = re.compile(r"(\d+):(\d\d):(\d\d[,.]\d{3}) --> (\d+):(\d\d):(\d\d[,.]\d{3})")


@pytest.fixture
def read(tmp_path):
    def read(text, name="script", **options):
        data = text if isinstance(text, bytes) else text.encode()
        (tmp_path / name).write_bytes(data)
        return ctc.io.read_script(tmp_path / name, **options)

    return read


def aligned(script, unspoken=(), pauses=(), language=None, word=r"\S+"):
    """Word after word from second 1, each 0.4 s long, with 5 s before the `pauses`."""
    silent = {i for begin, end, _ in _script.asides(script) for i in range(begin, end)}
    words, at = [], 50
    for found in re.finditer(word, script):
        text = found[0]
        if found.start() in silent or text in unspoken or text == "♪":
            words.append((text, at, at, 0.0, False))
        else:
            at += 250 * (text in pauses)
            words.append((text, at + 1, at + 16, 1.0, True))
            at += 20
    source = types.SimpleNamespace(
        **dict.fromkeys(["score", "acoustic_score", "lm_score", "hotword_score"], 0.0),
        **{name: [] for name in ("labels", "tokens", "spellings", "discards")},
        text=" ".join(script.split()),
        words=words,
        joiner="",
    )
    result = _results.with_script(ctc.Hypothesis(source), script)
    return _results.set_origin(result, _results.Origin(at + 50, language))


def times(text):
    fields = [[float(x.replace(",", ".")) for x in row] for row in TIMES.findall(text)]
    return [
        (np.dot(x[:3], [3600, 60, 1]), np.dot(x[3:], [3600, 60, 1])) for x in fields
    ]


def texts(result):
    cues = ctc.io.format_result(result, "srt").split("\n\n")[:-1]
    return [cue.split("\n", 2)[2] for cue in cues]


def srt_of(*cues):
    return "".join(
        f"{n}\n00:00:{a:06.3f} --> 00:00:{b:06.3f}\n{text}\n\n"
        for n, (a, b, text) in enumerate(cues, 1)
    )


def test_a_script_is_what_may_be_spoken(read):
    script = read(SRT)
    assert script == "Salt & pepper,\nplease\n42\na < b --> c\n"
    assert script.cue_starts == (0, 22, 25)
    assert read(VTT) == "one two <3\nthree\n"
    prose = "Meet at\n10:30 - 11:00, and type\n00:00:01,000 --> 00:00:02,000\n"
    assert (read(prose), read(prose).cue_starts) == (prose, ())
    assert read("a\n\n b \n", keep_lines=True).cue_starts == (0, 2)


def test_srt_keeps_all_but_its_times(read):
    result = pickle.loads(pickle.dumps(aligned(pickle.loads(pickle.dumps(read(SRT))))))
    out = ctc.io.format_result(result, "srt")
    assert TIMES.sub("", out) == TIMES.sub("", SRT)
    assert np.allclose(times(out), [(1, 2.6), (2.6, 3), (3, 4)], atol=0.03)


def test_vtt_keeps_its_blocks_and_retimes_its_clocks(read):
    result = aligned(read(VTT), pauses=["two"])
    out = ctc.io.format_result(result, "vtt")
    clock = r"(\d\d:)?\d\d:\d\d\.\d{3}"
    assert re.sub(clock, "", out) == re.sub(clock, "", VTT)
    assert "<00:00:06.400>two" in out


def test_a_clock_within_a_word_divides_it(read):
    script = read("WEBVTT\n\n00:01.000 --> 00:02.000\n<00:01.000>ab<00:01.500>cd\n")
    out = ctc.io.format_result(aligned(script), "vtt")
    assert "<00:00:01.001>ab<00:00:01.200>cd" in out


def test_each_format_becomes_the_other(read):
    assert TIMES.sub("T", ctc.io.format_result(aligned(read(SRT)), "vtt")) == (
        "WEBVTT\n\n1\nT line:0\n<i>Salt &amp; pepper,</i>\nplease\n\n2\nT\n42\n\n"
        "3\nT\na &lt; b --&gt; c\n\n"
    )
    assert TIMES.sub("T", ctc.io.format_result(aligned(read(VTT)), "srt")) == (
        "1\nT\n{\\an8}<i>one</i> two <\u20603\n\n2\nT\nthree\n\n"
    )


@pytest.mark.parametrize(
    "saved",
    [
        SRT.encode("utf-16"),
        SRT.replace("\n", "\r\n").encode("utf-8-sig"),
        SRT.replace("\n", "\r\r\n"),
        SRT.replace("\n\n", "\n"),
        SRT.replace("\n\n", "\n \n\n"),
        SRT.replace(",000", ".0").replace(" --> 0", "-->"),
        re.sub(r"(?m)^\d\n", "", SRT),
        re.sub(r"(?m)^\d?\n", "", SRT),
        "\n\n" + SRT.strip(),
    ],
    ids=range(9),
)
def test_srt_as_people_save_it(read, saved):
    clean = ctc.io.format_result(aligned(read(SRT)), "srt")
    assert ctc.io.format_result(aligned(read(saved)), "srt") == clean


@pytest.mark.parametrize(
    ("damaged", "line"),
    [
        (SRT.replace("12,000 -->", "12,000 ->"), 7),
        (SRT.replace("10,000 -->", "1o,000 -->"), 2),
        (SRT.replace("00:00:13,000", ""), 7),
        (SRT.replace("00:00:12,000 --> 00:00:13,000\n", ""), 7),
        (SRT.replace("00:00:10,000 --> 00:00:11,000", "soon"), 2),
        (SRT + "4\n", 14),
        (SRT + "4\n00:0", 15),
        (VTT.replace("00:12.000 --> 00:13.000\n", ""), 17),
        (VTT.replace("00:13.000", "later"), 17),
        ("1\n00:00:01,000 --> 00:00:02,000\ncafé".encode("latin-1"), 3),
    ],
    ids=range(10),
)
def test_a_damaged_cue_is_an_error_with_its_line(read, damaged, line):
    with pytest.raises(ValueError, match=f"script, line {line}: "):
        read(damaged)


def test_an_unspoken_cue_moves_with_its_neighbour(read):
    script = read(srt_of((10, 11, "one"), (12, 14, "[music]"), (20, 21, "two")))
    out = ctc.io.format_result(aligned(script, pauses=["two"]), "srt")
    assert np.allclose(times(out), [(1, 1.6), (3, 5), (6.4, 7)])


def test_an_unspoken_cue_borrows_time_or_stays_beside_its_speech(read):
    def retimed(start, end):
        cues = (10, 12, "a b c d"), (start, end, "♪"), (14, 16, "e f")
        return times(ctc.io.format_result(aligned(read(srt_of(*cues))), "srt"))

    assert np.allclose(retimed(12, 14), [(1, 2.2), (2.2, 2.7), (2.7, 3.6)], atol=0.03)
    first, sign, _ = retimed(10, 12)
    assert first == sign


@pytest.mark.parametrize("has_old_times", [True, False])
def test_cues_keep_their_order_whichever_are_spoken(read, has_old_times):
    rng = np.random.default_rng(0)
    for _ in range(100):
        names = [f"w{i}" for i in range(rng.integers(1, 12))]
        starts = [4 * i * has_old_times for i in range(len(names))]
        script = read(
            srt_of(*((x, x + 3, y) for x, y in zip(starts, names, strict=True)))
        )
        unspoken, pauses = ([x for x in names if rng.random() < 0.4] for _ in "ab")
        result = aligned(script, unspoken, pauses)
        new = times(ctc.io.format_result(result, "srt"))
        assert texts(result) == names
        edges = [0, *itertools.chain(*new)]
        assert edges == sorted(edges) and all(a < b for a, b in new)
        for name, cue, word in zip(names, new, result.times(50), strict=True):
            assert name in unspoken or abs(cue[0] - word[0]) < 0.14


def test_each_line_is_a_cue_and_stays_text(read):
    verse = ["Roses are red,", "<b> is blue,", "sugar is sweet, and so are you", "too"]
    result = aligned(read("\n\n".join(verse), keep_lines=True))
    assert [x.replace("\u2060", "") for x in texts(result)] == verse
    assert "&lt;b&gt; is" in ctc.io.format_result(result, "vtt")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("HOST: Hi [door slams] you (laughs), ok", "HOST:*|[door slams]|(laughs),"),
        (
            "Dr. Lane: a\n- ANNA: b\n>> Speaker 2: c",
            "Dr. Lane:*|- ANNA:*|>> Speaker 2:*",
        ),
        (
            "ANNA (on the phone): a\n[00:01] Иван: b",
            "ANNA (on the phone):*|[00:01] Иван:*",
        ),
        ("主持人：你好（笑）再见", "主持人：*|（笑）"),
        ("[music: loud (very)] a ) b ( c", "[music: loud (very)]"),
        ("and he said: no\n10:30 is\nhttp://a friend(s)\nWell, Ann: go", ""),
    ],
)
def test_asides(text, expected):
    found = (text[a:b] + "*" * is_name for a, b, is_name in _script.asides(text))
    assert "|".join(found) == expected


def test_a_name_opens_a_cue_and_notes_stay_beside_their_words():
    text = (
        "HOST: Are you ready? [door slams] Yes. [laughter]\nANNA: I am.\nBO: So am I."
    )
    result = aligned(text, pauses=["I"])
    assert texts(result) == [
        "HOST: Are you ready? [door slams]",
        "Yes. [laughter]",
        "ANNA: I am.",
        "BO: So am I.",
    ]
    assert times(ctc.io.format_result(result, "srt"))[2][0] == pytest.approx(7.6)
    assert result.confidence == 1


@pytest.mark.parametrize(
    "cues",
    [
        ["And in the evening we met Dr. Lane there.", "He was very glad to see us."],
        ["यह एक बहुत लंबा वाक्य है।", "और यह दूसरा वाक्य है।"],
        ['"You must never go there.', 'It is not safe at all."', "She left the room."],
        ["هل أنت مستعد للذهاب الآن؟", "نعم أنا مستعد"],
    ],
    ids=["abbreviation", "danda", "quoted", "arabic"],
)
def test_cues_break_at_sentence_ends(cues):
    assert texts(aligned(" ".join(cues))) == cues


def test_opening_punctuation_goes_with_the_next_cue():
    cues = ["Are you ready to go now?", "- Yes, I am ready to go.", "« Bon voyage ! »"]
    assert texts(aligned(f"{cues[0]}\n{cues[1]} {cues[2]}", "-«!»")) == cues


def test_the_language_tells_abbreviations():
    text = "Wir sehen uns wieder am 3. Mai in Bonn."
    assert texts(aligned(text, language="de-AT")) == [text]


def test_no_full_cue_or_line_ends_at_an_abbreviation():
    for count in range(25):
        cues = texts(aligned("some " * count + "Dr. Lane" + " more" * 9))
        assert "Dr. Lane" in "\n".join(cues)


def test_marks_stay_on_their_letters_and_take_no_columns():
    text = "เมื่อเช้านี้" * 30
    labels = ["", *sorted(set(text))]
    classes = [x for letter in text for x in (labels.index(letter), 0)]
    result = ctc.Decoder(labels).decode(np.eye(len(labels))[classes])
    for own in (result, aligned(text, word=r"\S")):
        lines = "\n".join(texts(own)).split("\n")
        assert "".join(lines) == text
        assert {line[0] for line in lines} <= set("เอาน")
    widths = [len(re.sub("[ื่้ี]", "", x)) for x in "\n".join(texts(result)).split()]
    assert 36 < max(widths) <= 42


def test_the_unspoken_part_of_a_book_is_only_in_json_lines(read):
    text = "Unread words.\n" * 300 + "We read skipped this.\n" + "Unread words.\n" * 300
    unspoken = ["Unread", "words.", "skipped"]
    result = aligned(text, unspoken)
    assert texts(result) == ["We read skipped this."]
    assert ctc.io.format_result(result, "ctm").split()[4::6] == text.split()[600:604]
    assert ctc.io.format_result(result, "textgrid").count("text =") == 5
    assert ctc.io.format_result(result, "jsonl").count('"aligned": false') == 1201
    lines = texts(aligned(read(text, keep_lines=True), unspoken))
    assert lines == ["We read skipped this."]
