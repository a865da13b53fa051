"""Recordings in the commands, with a stand-in for the model; and the frame rate."""

import json
import re
import string
import sys
from pathlib import Path

import numpy as np
import pytest

from tensorflow_addons_like import cli, ctc, huggingface

PIECES = ["<pad>", "▁a", "▁b", "c"]
CALL = ["hi there" + "_" * 22 + " bye", "_" * 12 + "yes it is" + "_" * 13]
TURNS = "hi there yes it is bye"


class Heard(list):
    numbers = ()


@pytest.fixture
def model(tfal, speak, monkeypatch, capsys):
    """A recording is a file with a line for each channel. Gives what the model did."""
    log = []

    class Model:
        frame_rate = 20.0

        def __init__(self, name, **options):
            log.append(f"loaded after {capsys.readouterr().err!r}")
            if name == "broken":
                raise OSError("broken: cannot load it")

        @staticmethod
        def check(path):
            if path != "-" and Path(path).read_text() == "?":
                raise ValueError("this is no recording")

        def channels(self, path, *, listen):
            log.append(f"{path} apart {listen}")
            lines = CALL if path == "-" else Path(path).read_text().split("\n")
            if lines == ["!"]:
                raise RuntimeError("Kernel size can't be greater\nthan the input")
            heard = Heard(speak(line) for line in lines if line)
            heard.numbers = [i for i, line in enumerate(lines) if line]
            return heard

        def __call__(self, path, *, listen):
            log.append(f"{path} mixed {listen}")
            return speak("mixed")

    class Torch:
        get_num_threads = staticmethod(lambda: 1)
        set_num_threads = staticmethod(lambda count: None)

    monkeypatch.setattr(huggingface, "AcousticModel", Model)
    monkeypatch.setitem(sys.modules, "torch", Torch)
    Path("in").mkdir()
    Path("in/call.wav").write_text("\n".join(CALL))
    Path("in/output.mkv").write_text("alone")
    Path("in/right.m4b").write_text("\nright")
    return log


def words(result):
    return json.loads(result.out)["words"]


def test_a_call_is_one_item_in_turns(tfal, model):
    line = "decode in/call.wav --model m"
    assert tfal(line) == (0, f"call\t{TURNS}\n", "")
    found = words(tfal(f"{line} --format jsonl"))
    assert [x["channel"] for x in found] == [0, 0, 1, 1, 1, 0]
    assert (found[2]["start_frame"], found[2]["start"]) == (24, 1.18)
    rows = [x.split() for x in tfal(f"{line} --format ctm").out.splitlines()]
    assert [x[1] + x[4] for x in rows] == [
        "1hi",
        "1there",
        "1bye",
        "2yes",
        "2it",
        "2is",
    ]
    cues = re.findall(r"\n([a-z ]+)\n", tfal(f"{line} --format srt").out)
    assert cues == ["hi there", "yes it is", "bye"]
    assert tfal("decode - --model m").out == f"-\t{TURNS}\n"


@pytest.mark.parametrize(
    ("line", "how"),
    [
        ("decode", "apart speech"),
        ("decode --keep-silence", "apart all"),
        ("decode --channels mix", "mixed speech"),
        ("find --phrase a", "apart speech"),
        ("align --text text", "mixed sound"),
        ("align --text text --keep-silence", "mixed all"),
    ],
)
def test_how_the_model_listens(tfal, model, line, how):
    Path("text").write_text("mixed")
    assert tfal(f"{line} in/call.wav --model m").status == 0
    assert model[1:] == [f"in/call.wav {how}"]


def test_find_gives_hits_by_time(tfal, model):
    out = tfal("find in/call.wav --model m --phrase bye --phrase yes --phrase hi").out
    rows = [line.split("\t") for line in out.splitlines()]
    assert [(x[1], x[3], x[5]) for x in rows] == [
        ("0.000", "hi", "0"),
        ("1.180", "yes", "1"),
        ("3.080", "bye", "0"),
    ]


@pytest.fixture
def doubt(speak):
    """A call in which the second speaker is the less certain."""
    left = np.logaddexp(speak("a cat" + "_" * 9), speak("a cut" + "_" * 9) - 2)
    right = np.logaddexp(speak("_" * 11 + "dog"), speak("_" * 11 + "dig") - 1)
    return [left, right]


def save(path, items, **options):
    with ctc.io.write_emissions(path) as add:
        for id, emissions in items.items():
            add(id, emissions, **options)


def test_nbest_alternatives_and_plot(tfal, doubt):
    save("e.npz", {"x": doubt}, frame_rate=20, channels=(0, 1))
    best = "x\ta cat dog\nx\ta cat dig\nx\ta cut dog\n"
    assert tfal("decode e.npz --nbest 3").out == best
    found = words(tfal("decode e.npz --alternatives --plot p.svg --format jsonl"))
    rivals = [[x["text"] for x in word["alternatives"][:2]] for word in found[1:]]
    assert rivals == [["cat", "cut"], ["dog", "dig"]]
    picture = Path("p.svg").read_text()
    assert all(x in picture for x in ("x, channel 0", "x, channel 1", "dig", "seconds"))


def test_each_channel_is_rescored(tfal, doubt, monkeypatch):
    def score(context, texts):
        return [50.0 * ("cut" in text or "dig" in text) - 50 for text in texts]

    monkeypatch.setattr(huggingface, "CausalLM", lambda name: score)
    save("e.npz", {"x": doubt}, frame_rate=20, channels=(0, 1))
    assert tfal("decode e.npz --rescore any").out == "x\ta cut dig\n"


def test_a_reference_has_the_turns_in_order(tfal, model):
    Path("refs").write_text(f"call\t{TURNS} now")
    err = tfal("decode in/call.wav --model m --refs refs").err
    assert re.search(r"greedy +14.29% \(1/7\).*\ndecoder +14.29% \(1/7\)", err)


def test_tune_takes_calls(tfal, doubt):
    save("e.npz", dict.fromkeys("abcdef", doubt), frame_rate=20, channels=(0, 1))
    Path("refs").write_text("".join(f"{id}\ta cut dig\n" for id in "abcdef"))
    sentences = ["a cut dig", "a cut", "dig"] * 9 + ["a cat dog"]
    ctc.LanguageModel.build(sentences).save("m.lm")
    result = tfal("tune e.npz --lm m.lm --lm-weight 0 --refs refs --output d.ctc")
    assert re.search(r"greedy +66.67%.*\nbefore +66.67%.*\nafter +0.00%", result.out)
    assert tfal("decode e.npz --decoder d.ctc --id a").out == "a\ta cut dig\n"


def test_saved_channels_can_be_mixed_and_aligned(tfal, model):
    tfal("decode in/call.wav --model m --save-emissions e.npz")
    Path("text").write_text(TURNS)
    expected = [
        (x["text"], x["start"]) for x in words(tfal("decode e.npz --characters"))
    ]
    found = words(tfal("align e.npz --text text --format jsonl"))
    assert [(x["text"], x["start"]) for x in found] == expected
    mixed = words(tfal("decode e.npz --channels mix --format jsonl"))
    assert " ".join(x["text"] for x in mixed) == TURNS
    assert not any("channel" in word for word in mixed)
    assert "one text for all" in tfal("align e.npz --text text --channels apart").err


@pytest.mark.parametrize("saved", ["e.npz", "kept/"])
@pytest.mark.parametrize("flags", ["", "--frame-rate 7"])
@pytest.mark.parametrize("line", ["decode --format jsonl", "find --phrase right"])
def test_saved_emissions_give_what_the_recordings_did(tfal, model, saved, flags, line):
    first = tfal(f"{line} in --model m --save-emissions {saved} {flags}")
    assert first.status == 0 and "right" in first.out
    model.clear()
    assert tfal(f"{line} {saved}") == tfal(f"{line} {saved} --model m") == first
    assert model == []


@pytest.mark.parametrize(
    "flags",
    [
        "--output shut/",
        "--output shut/a.ctm",
        "--output link.txt",
        "--save-emissions shut/",
        "--refs refs --errors shut/errors",
    ],
)
def test_a_read_only_folder_is_found_before_the_model(tfal, model, monkeypatch, flags):
    Path("shut").mkdir()
    Path("link.txt").symlink_to("shut/a.txt")
    Path("refs").write_text("call\thi\n")
    # No mode keeps root out.
    monkeypatch.setattr("os.access", lambda path, mode: Path(path).name != "shut")
    status, _, err = tfal(f"decode in --model m {flags}")
    assert (status, model) == (1, []) and "Permission denied" in err


def test_a_recording_edited_in_the_middle_is_done_again(tfal, model, monkeypatch):
    monkeypatch.setattr("tensorflow_addons_like.cli._stamps._END_BYTES", 2)
    Path("refs").write_text("long\tso yes it is\n")  # They keep the journal.
    for said in "so yes it is", "so yet it is":
        Path("long.wav").write_text(said)
        tfal("decode long.wav --model m --refs refs --output o --resume")
        assert Path("o").read_text() == f"long\t{said}\n"


def test_standard_input_is_never_passed_over(tfal, model):
    for _ in range(2):
        assert tfal("decode - --model m --output o.txt --resume").status == 0
    assert model.count("- apart speech") == 2
    assert Path("o.txt").read_text() == f"-\t{TURNS}\n"


@pytest.mark.parametrize("threads", [1, 4])
def test_bad_files_come_before_the_model_and_stop_nothing(tfal, model, threads):
    Path("in/a.wav").write_text("!")
    Path("in/z.wav").write_text("?")
    status, out, err = tfal(f"decode in gone.wav --model m --threads {threads}")
    assert (status, re.findall(r"(\w+)\t", out)) == (1, ["call", "output", "right"])
    assert re.search("z.wav: this is no recording.*gone.wav: No such file", model[0])
    assert "in/a.wav: the model failed: RuntimeError: Kernel size" in err
    assert "3 of 6 items failed" in err


@pytest.mark.parametrize(
    "line", ["bad.wav --format srt", "in --format srt", "in --id none", "x.npy"]
)
def test_no_model_is_loaded_in_vain(tfal, model, speak, line):
    Path("bad.wav").write_text("?")
    np.save("x.npy", speak("a"))
    assert tfal(f"decode {line} --model m").status == (line != "x.npy")
    assert model == []


def test_a_model_that_does_not_load_is_tried_once(tfal, model):
    assert tfal("decode in --model broken") == (
        1,
        "",
        "tfal: error: broken: cannot load it\n",
    )
    assert len(model) == 1


@pytest.mark.parametrize(
    ("flags", "start"),
    [
        ("noted.npz --decoder d.ctc --model m --frame-rate 2", 1.98),
        ("noted.npz --decoder d.ctc --model m", 0.98),
        ("plain.npz --decoder d.ctc --model m", 0.18),
        ("plain.npz --decoder d.ctc", 0.48),
        ("plain.npz", 0.06),
    ],
)
def test_where_the_frame_rate_comes_from(tfal, model, speak, flags, start):
    save("noted.npz", {"x": speak("__a")}, frame_rate=4)
    np.savez("plain.npz", x=speak("__a"))
    ctc.Decoder.from_pretrained("labels.json", frame_rate=8).save("d.ctc")
    result = tfal(f"decode {flags} --format ctm")
    assert (float(result.out.split()[2]), result.err) == (start, "")


def test_each_item_has_its_own_rate(tfal, speak):
    for rate in (2, 4):
        save(f"{rate}.npy", {"": speak("__a")}, frame_rate=rate)
    out = tfal("decode 2.npy 4.npy --format ctm").out
    assert [line.split()[2] for line in out.splitlines()] == ["1.980", "0.980"]


@pytest.mark.parametrize(
    "line",
    [
        *(f"decode --format {format}" for format in ("ctm", "srt", "vtt")),
        "align --text text",
        "find --phrase a",
    ],
)
def test_seconds_are_never_guessed(tfal, speak, line):
    Path("pieces.json").write_text(json.dumps(PIECES))
    Path("text").write_text("a")
    np.save("x.npy", speak(["_", "▁a"], PIECES))
    line += " x.npy --labels pieces.json"
    status, out, err = tfal(f"{line} --output out")
    assert (status, out, "pass --frame-rate" in err) == (1, "", True)
    assert not Path("out").exists()
    assert tfal(f"{line} --frame-rate 12.5").status == 0
    status, out, _ = tfal(f"{line} --format jsonl")
    assert status == 0 and '"start_frame": 2' in out and '"start"' not in out


@pytest.mark.parametrize("flag", ["--labels", "--model"])
def test_parakeets_files_time_emissions_that_have_no_rate(tfal, model, flag):
    labels = ["▁a", "▁b", *string.ascii_lowercase, "<pad>"]
    Path("p").mkdir()
    for name, value in {
        "vocab": {label: i for i, label in enumerate(labels)},
        "config": {
            "model_type": "parakeet_ctc",
            "encoder_config": {"subsampling_factor": 8, "subsampling_conv_stride": 2},
        },
        "preprocessor_config": {
            "feature_extractor_type": "ParakeetFeatureExtractor",
            "hop_length": 160,
            "sampling_rate": 16000,
        },
    }.items():
        Path(f"p/{name}.json").write_text(json.dumps(value))
    np.savez("old.npz", talk=9 * np.eye(len(labels))[[-1] * 25 + [0]])
    assert cli.main(f"decode old.npz {flag} p --output o.srt".split()) == 0
    assert "00:00:01,980 --> " in Path("o.srt").read_text() and model == []
