"""A TopK gives the results of all the classes, or else a warning or an error."""

import os
import subprocess
import sys
import warnings

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import toy

pytestmark = pytest.mark.filterwarnings("error")

CLASSES = len(toy.LABELS)
TEXT = "the boat sails the café is red"
OPTIONS = {
    "plain": {"lm": None},
    "model": {},
    "hotwords": {"hotwords": ["coat"], "hotword_weight": 3.0},
    "no margin": {"label_selection_margin": -1},
    "no size": {"label_selection_size": 0},
    "vocabulary": {"vocabulary": ["the", "goat", "jumps", "quiz"]},
    "pattern": {"pattern": "[x-z]{3} .*"},
    "lexicon": {"lexicon": {"the": [list("the")], "quiz": [list("quiz")]}},
}


def noisy(seed, text=TEXT):
    """In steps of a half, so that labels tie and lie on the margin's very edge."""
    clean = toy.speak(text) / 2
    noise = np.random.default_rng(seed).normal(0, 2, clean.shape)
    return (np.round(2 * (clean + noise)) / 2).astype(np.float32)


def softmax(logits):
    powers = np.exp(logits.astype(np.float64))
    return powers / powers.sum(-1, keepdims=True)


def part(top, index):
    return ctc.TopK(*(array[index] for array in top))


def assert_same(found, expected):
    assert found.text == expected.text
    assert found.score == pytest.approx(expected.score, abs=1e-3)
    assert_same_spans(found.words, expected.words)


def assert_same_spans(found, expected):
    assert [x[:3] for x in found] == [x[:3] for x in expected]
    assert [x[3] for x in found] == pytest.approx([x[3] for x in expected], abs=1e-4)


def untied(seed, text=TEXT):
    """Rounding may break a tie between whole alignments either way."""
    logits = noisy(seed, text)
    return logits + np.random.default_rng(seed).random(logits.shape, np.float32)


@pytest.mark.parametrize("blank", [0, 7, CLASSES - 1])
@pytest.mark.parametrize("k", [1, 2, 9, CLASSES])
def test_it_holds_the_blank_and_then_the_best(blank, k):
    logits = np.stack([noisy(0), noisy(1)])
    top = ctc.Decoder([*map(str, range(CLASSES))], blank=blank).top_k(logits, k)
    assert (top.log_probabilities.dtype, top.classes.dtype) == (np.float32, np.int32)
    for index in np.ndindex(logits.shape[:2]):
        row = logits[index]
        best = sorted(range(CLASSES), key=lambda c: (c != blank, -row[c], c))[:k]
        assert top.classes[index].tolist() == best
        expected = np.log(softmax(row))[best]
        assert top.log_probabilities[index] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("options", OPTIONS.values(), ids=OPTIONS)
def test_the_default_k_gives_every_result(options):
    decoder = toy.decoder(**options)
    for seed in range(5):
        logits = untied(seed)
        top = decoder.top_k(logits)
        best = decoder.decode(logits)
        assert_same(decoder.decode(top), best)
        assert_same(decoder.lattice(top).best, decoder.lattice(logits).best)
        lists = decoder.decode_nbest(top, 3), decoder.decode_nbest(logits, 3)
        for pair in zip(*lists, strict=True):
            assert_same(*pair)
        assert_same_spans(*(decoder.find(x, ["the"], 0.01) for x in (top, logits)))
        stream = decoder.stream()
        for start in range(0, len(logits), 7):
            stream.feed(part(top, slice(start, start + 7)))
        assert_same(stream.finish(), best)


@pytest.mark.parametrize("size", [3, 8, 20])
def test_ties_and_the_margins_edge_select_as_all_the_classes_do(size):
    decoder = toy.decoder(lm=None, label_selection_size=size, label_selection_margin=3)
    for seed in range(30):
        logits = noisy(seed)
        top = decoder.top_k(logits)
        assert top.classes.shape == (len(logits), size + 1)
        order = np.random.default_rng(seed).permutation(size + 1)
        for given in (top, part(top, (..., order))):
            score = decoder.decode(given).score
            assert score == pytest.approx(decoder.decode(logits).score, abs=1e-4)


@pytest.mark.parametrize("options", [*OPTIONS.values(), None], ids=[*OPTIONS, "align"])
def test_a_smaller_k_gives_the_same_result_or_warns(options):
    warnings.filterwarnings("ignore", "the language model lacks")  # This is noise.
    decoder = toy.decoder(**(options or {}))
    call = decoder.decode if options is not None else lambda x: decoder.align(x, TEXT)
    warned = set()
    for seed in range(3):
        logits = 2 * untied(seed)
        for k in range(1, CLASSES + 1):
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                found = call(decoder.top_k(logits, k))
            is_short = any("larger k" in str(x.message) for x in caught)
            warned.add(is_short)
            if not is_short:
                assert_same(found, call(logits))
    assert warned == {False, True}


def test_a_stream_warns_once_and_with_the_chunk_that_lacks_classes():
    decoder = toy.decoder()
    stream = decoder.stream()
    stream.feed(decoder.top_k(toy.speak("the "), 3))
    doubtful = decoder.top_k(toy.speak("?"), 2)
    with pytest.warns(UserWarning, match="larger k"):
        stream.feed(doubtful)
    stream.feed(doubtful)


def test_batches_and_chunks_mix_it_with_dense_input_and_skip_the_padding():
    decoder = toy.decoder()
    logits, lengths = toy.batch(["the ?oat", "a", ""])
    expected = decoder.decode_batch(logits, lengths)
    logits[1, lengths[1] :] = np.nan
    top = decoder.top_k(logits)
    mixed = [part(top, 0), logits[1], part(top, 2)]
    narrow = ctc.TopK(top[0].astype(np.float64), top[1].astype(np.uint8))
    for batch in (top, mixed, narrow):
        for pair in zip(decoder.decode_batch(batch, lengths), expected, strict=True):
            assert_same(*pair)
    with pytest.raises(ValueError, match="item 1, frame 2: the TopK holds NaN"):
        decoder.decode_batch(top)
    stream = decoder.stream()
    for time in range(lengths[0]):
        frame = 0, slice(time, time + 1)
        stream.feed(part(top, frame) if time % 3 else logits[frame])
    assert_same(stream.finish(), expected[0])
    assert decoder.decode(decoder.top_k(logits[0, :0])).text == ""
    assert decoder.decode_batch(decoder.top_k(logits[:0])) == []


def test_tuning_takes_it():
    decoder = toy.decoder()
    logits = np.stack([untied(seed) for seed in range(3)])
    with pytest.warns(UserWarning, match="may not carry over"):
        found = ctc.tune(decoder, decoder.top_k(logits), [TEXT] * 3)
        expected = ctc.tune(decoder, logits, [TEXT] * 3)
    assert found.decoder.options["lm_weight"] == expected.decoder.options["lm_weight"]


def test_the_type_of_input_is_told_as_in_decoding():
    logits = untied(0)
    decoder, declared = toy.decoder(), toy.decoder(input_type="probabilities")
    expected = decoder.decode(logits)
    both = np.stack([softmax(logits), logits.astype(np.float64) + 1e9])
    for found in decoder.decode_batch(decoder.top_k(both)):
        assert_same(found, expected)
    assert_same(declared.decode(declared.top_k(both[0] / 2)), expected)
    with pytest.raises(ValueError, match=r"frame 0: .* input_type"):
        decoder.decode(decoder.top_k(both[0] / 2))
    with pytest.raises(ValueError, match=r"frame 0: .* input_type"):
        declared.decode(declared.top_k(logits))
    both[0, 5] /= 2
    with pytest.raises(ValueError, match=r"frame 5: .* input_type"):
        decoder.decode(decoder.top_k(both[0]))


@pytest.mark.parametrize(
    ("field", "place", "value", "message"),
    [
        (0, 2, np.nan, "holds NaN"),
        (0, 2, np.inf, r"holds NaN or \+inf"),
        (0, slice(None), -np.inf, "nothing but -inf"),
        (0, 2, 3.0, "must hold log-probabilities"),
        (1, 2, CLASSES, f"class {CLASSES}, which is out of range"),
        (1, 2, -1, "class -1, which is out of range"),
        (1, 2, 2**32 + 20, "out of range"),
        (1, slice(2, 4), 20, "class 20 twice"),
        (1, 0, 20, "lacks the blank, class 0"),
    ],
)
def test_a_bad_frame_is_named_and_leaves_a_stream_alone(field, place, value, message):
    decoder = toy.decoder()
    good = decoder.top_k(toy.speak("the boat"))
    bad = ctc.TopK(good[0].copy(), good[1].astype(np.int64))
    bad[field][3, place] = value
    stream = decoder.stream()
    for call in (decoder.decode, lambda x: decoder.align(x, "the"), stream.feed):
        with pytest.raises(ValueError, match=f"frame 3: the TopK .*{message}"):
            call(bad)
    stream.feed(good)
    assert_same(stream.finish(), decoder.decode(good))


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_bad_value_is_not_lost_with_its_class(value):
    logits = toy.speak("the")
    logits[4, -1] = value
    with pytest.raises(ValueError, match="frame 4: the TopK holds NaN"):
        toy.decoder().decode(toy.decoder().top_k(logits))


def test_wrong_shapes_and_types_are_refused():
    decoder, logits = toy.decoder(), toy.speak("a")
    values, classes = top = decoder.top_k(logits)
    for bad, message in [
        (ctc.TopK(values, classes[:1]), r"shape \(2, 9\), but its classes \(1, 9\)"),
        (part(top, None), "use decode_batch"),
        (part(top, np.s_[:, :0]), "0 classes a frame"),
        (part(top, np.s_[:, [0] * 99]), "99 classes a frame"),
    ]:
        with pytest.raises(ValueError, match=message):
            decoder.decode(bad)
    with pytest.raises(TypeError, match="classes must be integers"):
        decoder.decode(ctc.TopK(classes, values))
    with pytest.raises(ValueError, match=r"have shape \(29, 2\)"):
        decoder.top_k(logits.T)
    with pytest.raises(ValueError, match="k is 0"):
        decoder.top_k(logits, 0)


@pytest.mark.skipif(not hasattr(np, "astype"), reason="NumPy 1 cannot play that part")
def test_a_library_with_the_standard_interface_does_the_work():
    class Foreign:
        __array_namespace__ = staticmethod(lambda: namespace)
        shape, dtype = noisy(0).shape, np.dtype(np.float32)

    class Namespace:
        def astype(self, x, dtype):
            return noisy(0) if isinstance(x, Foreign) else x.astype(dtype)

        def __getattr__(self, name):
            return getattr(np, name)

    namespace, decoder = Namespace(), toy.decoder()
    np.testing.assert_equal(decoder.top_k(Foreign()), decoder.top_k(noisy(0)))


def test_it_imports_no_framework():
    code = """
import sys
from tensorflow_addons_like import ctc
decoder = ctc.Decoder(["", "a"])
decoder.decode(decoder.top_k([[0, 5]]))
decoder.decode_batch(decoder.top_k([[[0, 5]]]))
print({"tensorflow", "torch"} & set(sys.modules))
"""
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert (
        subprocess.check_output([sys.executable, "-P", "-c", code], env=env)
        == b"set()\n"
    )


def test_files_keep_it(tmp_path):
    decoder = toy.decoder()
    items = {"a/b": decoder.top_k(noisy(0)), "dense": noisy(1)}
    with ctc.io.write_emissions(tmp_path / "all.npz") as add:
        for id, emissions in items.items():
            add(id, emissions)
        with pytest.raises(ValueError, match="earlier item"):
            add("dense", noisy(1))
    np.savez(tmp_path / "one.npz", **items["a/b"]._asdict())
    logits, lengths = toy.batch(["the", "a"])
    top = decoder.top_k(logits)
    np.savez(tmp_path / "padded.npz", lengths=lengths, **top._asdict())
    items |= {"one": items["a/b"], "padded-0": part(top, 0)}
    items["padded-1"] = part(top, np.s_[1, :2])
    found = {item.id: item.emissions for item in ctc.io.read_emissions(tmp_path)}
    np.testing.assert_equal(found, items)
    assert isinstance(found["one"], ctc.TopK)
    assert [x.id for x in ctc.io.read_emissions(tmp_path, ids=["a/b"])] == ["a/b"]


def test_a_files_classes_may_be_whole_floats(tmp_path):
    values, classes = top = toy.decoder().top_k(noisy(0))
    np.savez(tmp_path / "a.npz", log_probabilities=values, classes=classes + 0.0)
    np.testing.assert_equal(next(ctc.io.read_emissions(tmp_path)).emissions, top)
    np.savez(tmp_path / "a.npz", log_probabilities=values, classes=classes + 0.5)
    with pytest.raises(
        ValueError, match=r"a\.npz: the TopK's classes must be integers"
    ):
        next(ctc.io.read_emissions(tmp_path))
