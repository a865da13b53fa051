"""What `decode` and `align` write."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

from tensorflow_addons_like import ctc
from tensorflow_addons_like.cli import _live


def align(tfal, emissions, text, flags):
    np.save("x.npy", emissions)
    Path("text").write_text(text, "utf-8")
    return tfal(f"align x.npy --text text {flags}")


def test_jsonl_with_nbest(tfal, speak):
    np.save("x.npy", np.logaddexp(speak("a cat"), speak("a cut") - np.log(3)))
    record = json.loads(
        tfal("decode x.npy --format jsonl --nbest 2 --frame-rate 4").out
    )
    assert [other["text"] for other in record["nbest"]] == ["a cat", "a cut"]
    assert record["score"] - record["nbest"][1]["score"] == pytest.approx(1.1, abs=0.01)
    assert (record["id"], record["text"]) == ("x", "a cat")
    assert record["words"][1] == {
        "text": "cat",
        "start": 0.98,
        "end": 2.25,
        "start_frame": 4,
        "end_frame": 9,
        "confidence": pytest.approx(0.75, abs=0.01),
        "aligned": True,
    }
    assert tfal("decode x.npy --nbest 2").out == "x\ta cat\nx\ta cut\n"
    assert "--nbest needs" in tfal("decode x.npy --nbest 2 --format ctm").err


def test_an_impossible_score_is_still_json(tfal, speak):
    out = align(tfal, np.exp(speak("a")).round(), "b", "--format jsonl").out
    assert json.loads(out)["score"] is None


def test_ctm_marks_a_word_that_cannot_be_spelled(tfal, speak):
    arguments = tfal, speak("in ten go"), "In 10,\ngo!"
    status, out, err = align(*arguments, "--frame-rate 10")
    assert (status, out.splitlines()) == (
        0,
        [
            "x 1 0.000 0.300 In 0.993",
            "x 1 0.580 0.520 10, 0.000",
            "x 1 1.380 0.320 go! 0.993",
        ],
    )
    assert "x.npy: the times of 1 word are only a guess" in err
    status, out, err = align(*arguments, "--strict")
    assert (status, out, "cannot spell '10,'" in err) == (1, "", True)


def test_ctm_is_in_the_order_that_sclite_needs(tfal, speak):
    os.mkdir("in")
    for id in ("u2", "u10", "u1", "u1-b", "Z"):
        np.save(f"in/{id}.npy", speak("b a"))
    assert tfal("decode in --output out.ctm").status == 0
    rows = [line.split() for line in Path("out.ctm").read_text().splitlines()]
    ids = ["Z", "u1", "u1-b", "u10", "u2"]
    assert [(x[0], x[4]) for x in rows] == [(id, word) for id in ids for word in "ba"]
    if shutil.which("sctk"):
        Path("stm").write_text("".join(f"{id} 1 s 0 1 b a\n" for id in ids))
        command = "sctk sclite -r stm stm -h out.ctm ctm -o sum stdout"
        report = subprocess.check_output(command.split(), text=True)
        assert re.search(r"Sum/Avg *\| +5 +10 \| *100\.0 ", report)


def test_free_ends(tfal, speak):
    out = align(tfal, speak("to go on"), "on", "--free-ends --frame-rate 1").out
    assert out.startswith("x 1 11.980 3.020 on ")


def test_subtitles_break_at_pauses_and_keep_text_as_text(tfal, speak):
    arguments = tfal, speak("i go " + "_" * 20 + "b"), "<i> --> go {b}"
    assert align(*arguments, "--format vtt").out == (
        "WEBVTT\n\n00:00:00.000 --> 00:00:00.420\n&lt;i&gt; --&gt; go\n\n"
        "00:00:00.980 --> 00:00:01.040\n{b}\n\n"
    )
    assert align(*arguments, "--format srt").out == (
        "1\n00:00:00,000 --> 00:00:00,420\n<\u2060i> --\u2060> go\n\n"
        "2\n00:00:00,980 --> 00:00:01,040\n{\u2060b}\n\n"
    )
    slow = align(tfal, speak("_a"), "a", "--format srt --frame-rate 0.0005").out
    assert "01:06:39,980 --> 01:40:00,200" in slow


def test_long_speech_gets_short_cues_in_order(tfal, speak):
    text = " ".join(["the ferry leaves the harbor at seven"] * 12)
    out = align(tfal, speak(text), text, "--format srt").out
    cues = [cue.splitlines() for cue in out.strip().split("\n\n")]
    lines = [line for cue in cues for line in cue[2:]]
    assert " ".join(lines) == text
    assert max(map(len, lines)) <= 42 and max(map(len, cues)) == 4
    times = [time for cue in cues for time in cue[1].split(" --> ")]
    assert times == sorted(times)


def test_a_subtitle_file_is_retimed(tfal, speak):
    cues = "7\n{}\n<i>Go on!</i>\n\n8\n{}\n♪\n\n9\n{}\nNow.\n\n"
    old = (f"00:01:0{x},000 --> 00:01:0{x + 1},000" for x in (0, 2, 8))
    emissions = speak("_" * 25 + "go on" + "_" * 120 + " now" + "_" * 25)
    status, _, err = align(tfal, emissions, cues.format(*old), "--output new.srt")
    assert status == 0 and re.search(r"x.npy: .*not spoken: cue 8 \(line 6\)", err)
    assert err.count("warning") == 1
    assert Path("new.srt").read_text("utf-8") == cues.format(
        "00:00:00,980 --> 00:00:01,460",
        "00:00:02,980 --> 00:00:03,980",
        "00:00:06,020 --> 00:00:06,420",
    )


def test_keep_lines(tfal, speak):
    out = align(tfal, speak("i go too"), "I go\ntoo\n", "--keep-lines --format vtt").out
    assert out.splitlines()[3::3] == ["I go", "too"]
    assert "needs --text" in tfal("align x.npy --refs text --keep-lines").err


def test_textgrids(tfal, speak):
    np.savez("x.npz", a=speak("go"), b=speak("on"))
    assert "a TextGrid is for one" in tfal("decode x.npz --output x.TextGrid").err
    assert tfal("decode x.npz --format textgrid --output out/").status == 0
    assert 'text = "on"' in Path("out/b.TextGrid").read_text()
    for flags in ("", "--resume"):
        assert tfal(f"decode x.npz --id b --output b.TextGrid {flags}").status == 0
        assert Path("b.TextGrid").read_text() == Path("out/b.TextGrid").read_text()


def test_live_words_wait_for_their_neighbours():
    words = [ctc.Span("go", at, at + 4, 1.0) for at in (0, 7, 14, 60, 66)]
    records = _live._Records("x", 50)
    lines = [records.add([word], word.start in (14, 66)) for word in words]
    assert [x.count("\n") for x in lines] == [0, 1, 2, 0, 2]
    assert "".join(lines) == ctc.io.format_hits(words, "jsonl", id="x", frame_rate=50)


def test_subtitles_add_no_spaces_to_a_script_without(tfal, speak):
    labels = ["<pad>", "港", "口"]
    Path("zh.json").write_text(json.dumps(labels))
    np.save("x.npy", speak("港口", labels))
    assert (
        "\n港口\n"
        in tfal("decode x.npy --labels zh.json --format vtt --frame-rate 50").out
    )


def test_a_long_run_without_spaces_is_cut_into_cues(tfal, speak):
    labels = ["<pad>", "|", "港", "口"]
    Path("zh.json").write_text(json.dumps(labels))
    np.save("x.npy", speak("港口" * 30 + "_" * 40 + "口", labels))
    out = tfal("decode x.npy --labels zh.json --format vtt").out
    lines = re.findall("[港口]+", out)
    assert "".join(lines) == "港口" * 30 + "口" and max(map(len, lines)) == 21
    assert out.endswith("00:00:03.980 --> 00:00:04.040\n口\n\n")


def test_subtitles_of_several_items_need_a_folder(tfal, speak):
    np.savez("x.npz", **{"a": speak("a"), "../b c": speak("b")})
    status, out, err = tfal("decode x.npz --format srt")
    assert (status, out, "--output FOLDER/" in err) == (1, "", True)
    assert tfal("decode x.npz --format srt --output out/").status == 0
    assert sorted(os.listdir("out")) == ["..%2Fb c.srt", "a.srt"]


def test_an_id_stays_one_field(tfal, speak):
    np.savez("x.npz", **{"a\tb\nc": speak("d")})
    assert tfal("decode x.npz").out == "a b c\td\n"
    assert tfal("decode x.npz --format ctm").out.startswith("a_b_c 1 0.000 0.040 d ")


def test_a_file_is_whole_or_untouched(tfal, speak, monkeypatch):
    np.savez("x.npz", a=speak("a"), b=speak("b"))
    assert tfal("decode x.npz --output out.jsonl") == (0, "", "")
    whole = Path("out.jsonl").read_text()
    assert [json.loads(line)["id"] for line in whole.splitlines()] == ["a", "b"]
    assert tfal("decode absent.npy --output out.jsonl").status == 1
    assert "is an input too" in tfal("decode x.npz --output ./x.npz").err

    def interrupt_the_second(result, format, id, frame_rate, **_):
        if id == "b":
            raise KeyboardInterrupt
        return "half"

    monkeypatch.setattr(ctc.io, "format_result", interrupt_the_second)
    assert tfal("decode x.npz --output out.jsonl").status == 130
    assert Path("out.jsonl").read_text() == whole
    assert sorted(os.listdir()) == ["labels.json", "out.jsonl", "sample", "x.npz"]


def test_error_rates_beside_greedy_decoding(tfal, speak):
    doubtful = np.logaddexp(speak("it's a cat"), speak("it's a cut") - 1)
    np.savez("x.npz", a=doubtful, b=speak("so on"), c=speak("more"))
    Path("refs").write_text("a\t“It’s a CUT!”\nb\t‘So-so’, on\n", "utf-8")
    Path("hotwords").write_text("cut")
    status, out, err = tfal("decode x.npz --refs refs --hotwords hotwords")
    assert (status, out) == (1, "a\tit's a cut\nb\tso on\nc\tmore\n")
    assert "no line of refs has the id 'c'" in err
    assert re.search(r"greedy +33.33% \(2/6\) +22.22% \(4/18\)", err)
    assert re.search(r"decoder +16.67% \(1/6\) +16.67% \(3/18\)", err)


def test_greedy_is_the_best_path_and_not_the_best_text(tfal):
    np.save("x.npy", [[0.4, 0.6], [0.4, 0.6]])
    Path("refs").write_text("x a")
    Path("a").write_text("a")
    err = tfal("decode x.npy --labels a --add-blank last --refs refs").err
    assert re.search(r"greedy +100.00%.*\ndecoder +0.00%", err)


def test_plot(tfal, speak, monkeypatch):
    assert align(tfal, speak("a b c" * 40), "a $\\b$ 12 c", "--plot a.png").status == 0
    assert len(np.unique(PIL.Image.open("a.png").convert("L"))) > 100
    assert tfal("decode x.npy --plot a.svg").status == 0
    assert "<!-- ca -->" in Path("a.svg").read_text()
    assert "must end in .png" in tfal("decode x.npy --plot a.doc").err
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    status, out, err = tfal("decode x.npy --plot b.png")
    assert (status, out, "pip install matplotlib" in err) == (1, "", True)
