"""Results and saved emissions that have channels, or no frame rate."""

import itertools
import json
import re
import string
import zipfile

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc import io

LABELS = ["_", "|", *string.ascii_lowercase]
DECODER = ctc.Decoder(LABELS, blank=0)


def frames(line):
    """A frame for each character. A dot is a blank, and a space ends a word."""
    logits = np.zeros((len(line), len(LABELS)), np.float32)
    classes = [LABELS.index({".": "_", " ": "|"}.get(c, c)) for c in line]
    logits[range(len(line)), classes] = 12
    return logits


def said(*lines):
    return {channel: DECODER.decode(frames(x)) for channel, x in enumerate(lines)}


def written(results, format, **options):
    return io.format_result(results, format, id="x", frame_rate=10, **options)


@pytest.mark.parametrize(
    ("left", "right", "text"),
    [
        ("hi ................bye", "......yes ", "hi yes bye"),
        (".......there", "hi ", "hi there"),
        ("we go on and on", "....no way ", "we go on and on no way"),
        (
            "we go ......on and on",
            "...no way at al.l ",
            "we go on and on no way at all",
        ),
        ("name ......age ", "......bob ......six", "name bob age six"),
        (
            "a ................b",
            ".no way at al.l my dear ",
            "a no way at all my dear b",
        ),
        ("one", "two", "one two"),
        ("...", "two", "two"),
        ("...", "...", ""),
    ],
)
def test_turns_are_whole_and_in_order(left, right, text):
    results = said(left, right)
    assert written(results, "text") == f"x\t{text}\n"
    record = json.loads(written(results, "jsonl"))
    assert record["text"] == " ".join(x["text"] for x in record["words"]) == text
    for channel, result in results.items():
        own = [x for x in record["words"] if x["channel"] == channel]
        found = [(x["text"], x["start_frame"], x["end_frame"]) for x in own]
        assert found == [word[:3] for word in result.words]
    total = sum(result.score for result in results.values())
    assert record["score"] == pytest.approx(total, abs=1e-4)


def test_ctm_counts_channels_from_one_and_sorts_by_them():
    results = dict(zip((3, 0), said("...b", "a ....c").values(), strict=True))
    rows = [line.split()[1:5] for line in written(results, "ctm").splitlines()]
    assert rows == [
        ["1", "0.000", "0.100", "a"],
        ["1", "0.580", "0.120", "c"],
        ["4", "0.280", "0.120", "b"],
    ]


@pytest.mark.parametrize("format", ["text", "jsonl", "ctm", "srt", "vtt"])
def test_a_lone_first_channel_is_written_as_mono_is(format):
    results = said("a b ..........c")
    assert written(results, format) == written(results[0], format)
    assert "channel" not in written(results, format)


def test_a_lone_second_channel_is_named():
    words = json.loads(written({1: said("a")[0]}, "jsonl"))["words"]
    assert words[0]["channel"] == 1


def cues(text):
    found = re.findall(
        r"(\d\d)[,.](\d+) --> 00:00:(\d\d)[,.](\d+)\n(.+?)\n\n", text, re.S
    )
    return [(int(a + b), int(c + d), words.split()) for a, b, c, d, words in found]


@pytest.mark.parametrize("format", ["srt", "vtt"])
@pytest.mark.parametrize("seed", range(20))
def test_a_cue_has_one_speaker_and_overlaps_only_where_speech_does(format, seed):
    rng = np.random.default_rng(seed)
    lines = [
        "".join("." * rng.choice([0, 1, 6, 9, 30]) + word + " " for _ in range(15))
        for word in ("ab", "cde", "f")
    ]
    results = said(*lines)
    found = cues(written(results, format))
    assert [x[0] for x in found] == sorted(x[0] for x in found)
    spoken_until = {}
    for result in results.values():
        words = zip(
            result.words, np.round(1000 * np.array(result.times(10))), strict=True
        )
        for cue in (x for x in found if x[2][0] == result.words[0].text):
            own, times = zip(*itertools.islice(words, len(cue[2])), strict=True)
            assert cue[2] == [word.text for word in own]
            assert cue[0] == times[0][0] and cue[1] >= times[-1][1]
            spoken_until[cue[0], cue[2][0]] = times[-1][1]
        assert next(words, None) is None
    for a, b in itertools.combinations(found, 2):
        assert a[1] <= b[0] or b[0] < spoken_until[a[0], a[2][0]]


@pytest.mark.parametrize("seed", range(5))
def test_an_nbest_list_has_the_best_combinations(seed):
    rng = np.random.default_rng(seed)
    arrays = rng.normal(size=(3, 2, len(LABELS))).astype(np.float32)
    lists = {n: DECODER.decode_nbest(array, 6) for n, array in enumerate(arrays)}
    every = itertools.product(*lists.values())
    best = sorted(every, key=lambda parts: -sum(x.score for x in parts))[:6]
    expected = "".join(written(dict(enumerate(parts)), "text") for parts in best)
    assert written(lists, "text") == expected and expected.count("\n") == 6


def test_each_channel_keeps_its_groups():
    decoder = DECODER.with_options(pattern="(?P<name>[a-z]+)")
    results = {0: decoder.decode(frames("al")), 1: decoder.decode(frames("jo"))}
    groups = json.loads(written(results, "jsonl"))["groups"]
    assert {k: x["text"] for k, x in groups.items()} == {"0/name": "al", "1/name": "jo"}


def test_hits_come_by_time_with_their_channel():
    hits = {0: [ctc.Span("a", 1, 2, 1), ctc.Span("c", 9, 10, 1)]}
    hits[2] = [ctc.Span("b", 4, 5, 0.5)]
    assert io.format_hits(hits, "tsv", id="x", frame_rate=1).splitlines() == [
        "x\t0.980\t2.000\ta\t1.000\t0",
        "x\t3.980\t5.000\tb\t0.500\t2",
        "x\t8.980\t10.000\tc\t1.000\t0",
    ]
    lines = io.format_hits(hits, "jsonl").splitlines()
    assert [json.loads(line)["channel"] for line in lines] == [0, 2, 0]


def test_without_a_rate_there_are_only_frames():
    result = said(".ab")[0]
    line = io.format_result(result, "jsonl", frame_rate=None, characters=True)
    assert '"start_frame": 1, "end_frame": 3' in line
    assert '"start"' not in line and '"end"' not in line
    assert '"start"' not in io.format_hits(result.words, "jsonl", frame_rate=None)
    assert io.format_result(result, "text", frame_rate=None) == "\tab\n"
    for format in ("ctm", "srt", "vtt"):
        with pytest.raises(ValueError, match="needs a frame_rate"):
            io.format_result(result, format, frame_rate=None)
    with pytest.raises(ValueError, match="needs a frame_rate"):
        io.format_hits(result.words, "tsv", frame_rate=None)
    with pytest.raises(ValueError, match="need a frame_rate"):
        io.format_result(said("a", "b"), "text", frame_rate=None)


def test_an_archive_keeps_rates_and_channels_and_no_name_for_them(tmp_path):
    path, a, b = tmp_path / "e.npz", frames("ab."), frames(".cd")
    ids = ["frame_rate", "channels", "output", "arr_0", "lengths", "x"]
    with io.write_emissions(path) as add:
        for id in ids:
            add(id, a, frame_rate=12.5)
        add("call", [a, b], frame_rate=25, channels=[1, 4])
        add("top", DECODER.top_k(a), frame_rate=5, channels=[1])
        add("plain", b)
    items = {item.id: item for item in io.read_emissions(path)}
    assert {id: (x.frame_rate, x.channels) for id, x in items.items()} == {
        **dict.fromkeys(ids, (12.5, (0,))),
        "call": (25, (1, 4)),
        "top": (5, (1,)),
        "plain": (None, (0,)),
    }
    texts = [x.text for x in DECODER.decode_batch(items["call"].emissions)]
    assert texts == ["ab", "cd"]
    assert [x.id for x in io.read_emissions(path, ids=["output"])] == ["output"]
    with np.load(path) as arrays:
        assert [x for x in arrays if "top/" not in x] == [*ids, "call", "plain"]
        np.testing.assert_array_equal(arrays["x"], a)
        np.testing.assert_array_equal(arrays["call"], [a, b])


@pytest.mark.parametrize("length", [0, 1, 3])
def test_an_npy_file_keeps_them_too(tmp_path, length):
    # A last frame of one value would be padding in a batch.
    arrays = [frames("ab.")[:length], np.zeros((length, len(LABELS)), np.float32)]
    with io.write_emissions(path := tmp_path / "call.npy") as add:
        add("", arrays, frame_rate=12.5, channels=(0, 1))
        with pytest.raises(ValueError, match="holds one array"):
            add("more", arrays[0])
    (item,) = io.read_emissions(path)
    assert (item.id, item.frame_rate, item.channels) == ("call", 12.5, (0, 1))
    for found in (item.emissions, np.load(path)):
        np.testing.assert_array_equal(found, arrays)


@pytest.mark.parametrize(
    ("count", "options", "message"),
    [
        (2, {"channels": (0, 1)}, "need a frame_rate"),
        (2, {"channels": (1, 1), "frame_rate": 5}, "different numbers"),
        (3, {"channels": (0, 1), "frame_rate": 5}, "as many arrays"),
        (2, {"channels": (0, 1), "frame_rate": 0}, "above 0"),
    ],
)
def test_wrong_channels_are_not_written(tmp_path, count, options, message):
    with (
        pytest.raises(ValueError, match=message),
        io.write_emissions(tmp_path / "e.npz") as add,
    ):
        add("a", [frames("a")] * count, **options)


@pytest.mark.parametrize(
    ("note", "message"),
    [
        ('{"frame_rate": "fast", "channels": [0]}', "rate and channels are wrong"),
        ('{"frame_rate": 5', "rate and channels are wrong"),
        ('{"frame_rate": 5, "channels": [0, 1]}', r"channels \(0, 1\), but the shape"),
    ],
)
def test_a_damaged_note_is_named(tmp_path, note, message):
    np.save(path := tmp_path / "a.npy", frames("ab"))
    path.write_bytes(path.read_bytes() + f"\ntfal {note}\n".encode())
    with pytest.raises(ValueError, match=f"a.npy: .*{message}"):
        list(io.read_emissions(path))


def test_the_comments_of_others_are_passed_over(tmp_path):
    np.save(tmp_path / "a.npy", frames("ab"))
    entry = zipfile.ZipInfo("a.npy")
    entry.comment = b'{"frame_rate": 3}'
    with zipfile.ZipFile(tmp_path / "e.npz", "w") as archive:
        archive.writestr(entry, (tmp_path / "a.npy").read_bytes())
    assert next(io.read_emissions(tmp_path / "e.npz")).frame_rate is None


def test_a_model_is_given_every_kind_of_recording(tmp_path):
    kinds = ["3gp", "MOV", "ac3", "avi", "m4b", "mka", "mkv", "mpg", "wav", "wmv"]
    for kind in [*kinds, "srt", "jpg"]:
        (tmp_path / f"{kind}.{kind}").touch()
    items = io.read_emissions([tmp_path, "-"], model=lambda path: frames("a"))
    assert [item.id for item in items] == [*kinds, "-"]
    with pytest.raises(ValueError, match="standard input is for a recording"):
        list(io.read_emissions("-"))
