"""`Hypothesis.times`, and the formats that show them."""

import itertools
import json
import pickle
import re

import numpy as np
import praatio.textgrid
import pytest

from tensorflow_addons_like import ctc

LETTERS = ["", "|", *"abgnot'"]
PIECES = ["", "▁a", "▁go", "ing", "▁together", "s", "▁", ".", "港口", "港"]


def spikes(said, labels=LETTERS):
    """A frame for each of `said`, where "_" is the blank."""
    indices = [labels.index("" if x == "_" else x) for x in said]
    return np.log(np.eye(len(labels), dtype=np.float32)[indices] + 1e-4)


def decode(said, labels=LETTERS, **options):
    return ctc.Decoder(labels, **options).decode(spikes(said, labels))


def record(result, **options):
    return json.loads(ctc.io.format_result(result, "jsonl", **options))


def seconds(records):
    return [(x["start"], x["end"]) for x in records]


def assert_in_order(times, low, high):
    edges = [low, *itertools.chain(*times), high]
    assert edges == sorted(edges)


def test_neighbours_meet_and_a_pause_parts_them():
    to, go, no = decode("_____t_o__|_g__o" + "_" * 24 + "|_n_o" + "_" * 10).times(50)
    assert to == pytest.approx((0.08, 0.193), abs=1e-3) and to[1] == go[0]
    assert (go[1], *no) == pytest.approx((0.4, 0.82, 0.98))


def test_a_longer_piece_sounds_longer_and_punctuation_is_silent():
    def end(*said):
        return decode(["_", *said, *"_" * 10], PIECES).times(12.5)[0][1]

    assert end("▁go") == pytest.approx(0.23)
    assert end("▁together") == pytest.approx(0.43)
    assert end("▁go", *"____", ".") == end("▁go")


@pytest.mark.parametrize("labels", [LETTERS, PIECES], ids=["letters", "pieces"])
@pytest.mark.parametrize("rate", [1, 12.5, 50, 400])
def test_times_are_in_order_and_within_the_recording(labels, rate):
    rng = np.random.default_rng(0)
    decoder = ctc.Decoder(labels)
    for _ in range(60):
        frames = rng.integers(1, 60)
        classes = rng.integers(len(labels), size=frames)
        classes[rng.random(frames) < rng.random()] = 0
        emissions = spikes([labels[x] for x in classes], labels)
        result = decoder.decode(emissions)
        times = result.times(rate)
        assert len(times) == len(result.words) and all(a < b for a, b in times)
        assert_in_order(times, 0, frames / rate)
        words = record(result, frame_rate=rate, characters=True)["words"]
        assert seconds(words) == [(round(a, 4), round(b, 4)) for a, b in times]
        for word in words:
            assert_in_order(seconds(word["characters"]), word["start"], word["end"])


def test_every_way_to_a_result_knows_where_the_recording_ends():
    decoder, emissions = ctc.Decoder(LETTERS), spikes("__g_o_")
    stream = decoder.stream()
    stream.feed(emissions[:2]), stream.feed(emissions[2:])
    padded = np.concatenate([emissions, emissions])[None]
    results = [
        decoder.decode(emissions),
        decoder.decode_nbest(emissions, 2)[0],
        decoder.decode_batch([emissions])[0],
        decoder.decode_batch(emissions[None])[0],
        decoder.decode_batch_nbest(padded, 2, [6])[0][0],
        decoder.lattice(emissions).best,
        decoder.lattice(emissions).rescore(lambda _, texts: [0.0] * len(texts)),
        decoder.align(emissions, "Go!"),
        stream.finish(),
    ]
    for result in results + pickle.loads(pickle.dumps(results)):
        assert result.times(50) == [pytest.approx((0.02, 0.12))]


def test_a_pickle_of_the_first_release_has_times():
    result = decode("_____t_o__|_g__o______")
    old = ctc.Hypothesis.__new__(ctc.Hypothesis)
    old.__setstate__(dict(list(result.__getstate__().items())[:8]))
    assert old.times(50) == result.times(50)


@pytest.mark.parametrize("rate", [0, -1, float("nan"), float("inf")])
def test_a_bad_rate_is_refused(rate):
    with pytest.raises(ValueError, match="frame_rate"):
        decode("a").times(rate)


def test_hits_groups_and_alternatives_have_their_words_times():
    decoder, emissions = ctc.Decoder(LETTERS), spikes("___t_o__|__g_o__|_n_o_______")
    lattice = decoder.lattice(emissions)
    words = record(lattice.best, alternatives=lattice.alternatives())["words"]
    to, go, no = seconds(words)
    assert seconds(word["alternatives"][0] for word in words) == [to, go, no]
    hits = decoder.find(emissions, ["go", "to go", re.compile("no")])
    lines = ctc.io.format_hits(hits, "jsonl").splitlines()
    assert seconds(map(json.loads, lines)) == [(to[0], go[1]), go, no]
    assert ctc.io.format_hits(hits[1:2], "tsv").split()[:2] == [f"{x:.3f}" for x in go]
    assert (
        repr(hits[0]).startswith("Span(") and pickle.loads(pickle.dumps(hits)) == hits
    )
    matched = decoder.with_options(pattern="to (?P<verb>go) no").decode(emissions)
    assert seconds(record(matched)["groups"].values()) == [go]


def test_words_that_share_a_label_share_its_time():
    first, second = decode(["_", "_", "港口", *"_" * 9], PIECES).times(12.5)
    assert (*first, *second) == pytest.approx((0.14, 0.325, 0.325, 0.51))


def test_right_to_left_words_keep_their_own_places():
    labels = ["", " ", "א", "ב"]
    first, second = decode("__א__ __ב______", labels, direction="rtl").times(50)
    assert 0 < second[0] < second[1] <= first[0] < first[1]


def test_textgrid(tmp_path):
    def read(result):
        path = tmp_path / "x.TextGrid"
        path.write_text(ctc.io.format_result(result, "textgrid"), "utf-8")
        return praatio.textgrid.openTextgrid(str(path), True, reportingMode="error")

    emissions = spikes("_____t_o__|_g__o" + "_" * 24 + "|_n_o" + "_" * 10)
    result = ctc.Decoder(LETTERS).align(emissions, 'To "gó" - no')
    (tier,) = read(result).tiers
    assert [x.label for x in tier.entries] == ["", "To", '"gó"', "", "no", ""]
    times = [x for x in result.times(50) if x[0] < x[1]]
    assert np.allclose([x[:2] for x in tier.entries if x.label], times, atol=1e-6)
    assert all(a.end == b.start for a, b in itertools.pairwise(tier.entries))
    assert (tier.name, tier.minTimestamp, tier.maxTimestamp) == ("words", 0, 1.1)
    grid = read({0: decode("__"), 1: result})
    assert grid.tierNames == ("channel 0 - words", "channel 1 - words")
    assert [x[:] for x in grid.tiers[0].entries] == [(0, 1.1, "")]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("format", ["jsonl", "ctm", "srt", "vtt", "textgrid"])
def test_formats_take_the_decoders_frame_rate(format):
    decoder = ctc.Decoder(PIECES, frame_rate=12.5)
    emissions = spikes(["_", "▁a", "_", "_", "▁go", "ing", "_"], PIECES)
    stream = decoder.stream()
    stream.feed(emissions)
    for result in (
        decoder.decode(emissions),
        decoder.decode_nbest(emissions, 2)[0],
        decoder.decode_batch([emissions])[0],
        decoder.align(emissions, "a going"),
        decoder.lattice(emissions).rescore(lambda _, texts: [0] * len(texts)),
        pickle.loads(pickle.dumps(decoder.decode(emissions))),
        stream.finish(),
        {0: decoder.decode(emissions), 1: decoder.decode(emissions[::-1])},
    ):
        text = ctc.io.format_result(result, format)
        assert text == ctc.io.format_result(result, format, frame_rate=12.5)
        assert text != ctc.io.format_result(result, format, frame_rate=50)
    hits = decoder.find(emissions, ["going"])
    assert hits and ctc.io.format_hits(hits, "tsv") == ctc.io.format_hits(
        hits, "tsv", frame_rate=12.5
    )


@pytest.mark.filterwarnings("error")
def test_formats_assume_50_frames_a_second_in_silence_only_for_letters():
    letters, pieces = decode("a|go"), decode(["▁a", "▁go"], PIECES)
    assert record(letters) == record(letters, frame_rate=50)
    assert ctc.io.format_result(pieces, "text") == "\ta go\n"
    with pytest.warns(UserWarning, match="assume 50; pass frame_rate"):
        assert record(pieces) == record(pieces, frame_rate=50)
    with pytest.raises(ValueError, match=r"12\.5 and 50 frames a second"):
        record({0: letters, 1: decode("a", frame_rate=12.5)})
