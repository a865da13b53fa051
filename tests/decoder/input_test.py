"""The forms that emissions and options may take, and the errors for bad ones."""

import tracemalloc

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import oracle
from tests.support.oracle import LETTERS

DECODER = ctc.Decoder(LETTERS)
# Every value fits in half precision.
EMISSIONS = oracle.mumble(np.random.default_rng(0)).astype(np.float16).astype("f4")


def unaligned(array):
    return np.frombuffer(b"0" + array.tobytes(), array.dtype, offset=1).reshape(
        array.shape
    )


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        lambda x: np.repeat(x, 2, axis=0)[::2],
        lambda x: np.repeat(x, 2, axis=1)[:, ::2],
        lambda x: x[::-1].copy()[::-1],
        lambda x: x.astype(np.float16),
        lambda x: x.astype(np.float64),
        lambda x: x.astype(">f4"),
        lambda x: x.tolist(),
        unaligned,
        memoryview,
    ],
)
def test_any_layout_gives_the_contiguous_result(convert):
    found, expected = DECODER.decode(convert(EMISSIONS)), DECODER.decode(EMISSIONS)
    assert found.labels == expected.labels
    assert found.score == pytest.approx(expected.score, 1e-6)


def test_contiguous_float32_is_not_copied():
    emissions = np.tile(oracle.speak([""]), (50_000, 1))
    tracemalloc.start()
    DECODER.decode(emissions)
    DECODER.decode_batch(emissions[None])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < emissions.nbytes / 100


def test_probabilities_get_no_second_softmax():
    chances = np.float32([[0.7, 0.2, 0.1], [0.1, 0.1, 0.8], [0.3, 0.7, 0]])
    decoder = ctc.Decoder(["a", "b", ""])
    with np.errstate(divide="ignore"):
        expected = decoder.decode(np.log(chances))
    found = decoder.decode(chances)
    assert (found.text, found.score) == ("ab", pytest.approx(expected.score, 1e-5))
    as_logits = decoder.with_options(input_type="logits").decode(chances)
    assert as_logits.score == pytest.approx(decoder.decode(chances + 2).score, 1e-5)


def test_auto_decides_per_item_and_holds_to_it():
    decoder = ctc.Decoder(["a", ""])
    found = decoder.decode_batch([[[0.9, 0.1]], np.log([[0.9, 0.1]])])
    assert np.exp([h.score for h in found]) == pytest.approx([0.9, 0.9], 1e-5)
    with pytest.raises(ValueError, match=r"frame 1: .* read as probabilities"):
        decoder.decode([[0.9, 0.1], [3, -1]])


@pytest.mark.parametrize("threads", [1, 3, None])
def test_a_batch_equals_its_items_and_never_reads_the_padding(threads):
    rng = np.random.default_rng(1)
    decoder = ctc.Decoder(LETTERS, lm=oracle.word_model())
    items = [oracle.mumble(rng) for _ in range(6)] + [EMISSIONS[:0]]
    lengths = [len(item) for item in items]
    padded = np.full((len(items), max(lengths) + 3, len(LETTERS)), np.nan, np.float32)
    for row, item in zip(padded, items, strict=True):
        row[: len(item)] = item
    time_major = padded.swapaxes(0, 1).copy()
    options = {"num_threads": threads, "hotwords": ["cat"]}

    best = [decoder.decode(item, hotwords=["cat"]) for item in items]
    assert decoder.decode_batch(items, **options) == best
    assert decoder.decode_batch(padded, lengths, **options) == best
    assert decoder.decode_batch(list(padded), np.int32(lengths), **options) == best
    assert decoder.decode_batch(time_major.swapaxes(0, 1), lengths, **options) == best
    assert decoder.decode_batch_nbest(padded, 3, lengths, **options) == [
        decoder.decode_nbest(item, 3, hotwords=["cat"]) for item in items
    ]


def test_nothing_in_gives_nothing_out():
    for empty in ([], EMISSIONS[:0]):
        best = DECODER.decode(empty)
        assert (best.text, best.score, best.words, best.labels) == ("", 0, [], [])
    assert DECODER.decode_batch([]) == []
    assert DECODER.decode_batch_nbest(np.zeros((0, 5, len(LETTERS))), 2, []) == []


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize(
    ("where", "value", "cause"),
    [
        (5, np.nan, "class 5 is NaN"),
        (0, np.inf, r"class 0 is \+inf"),
        (slice(None), -np.inf, "every class is -inf"),
    ],
)
def test_a_bad_frame_is_named(dtype, where, value, cause):
    batch = np.stack([EMISSIONS] * 3).astype(dtype)
    batch[1:, 70, where] = value
    with pytest.raises(ValueError, match=f"^item 1, frame 70: {cause}"):
        DECODER.decode_batch(batch)
    with pytest.raises(ValueError, match=f"^frame 70: {cause}"):
        DECODER.decode(batch[1])


@pytest.mark.parametrize(
    ("emissions", "error", "cause"),
    [
        (np.zeros((4, 29)), ValueError, "29 classes, but there are 28 .* the blank"),
        (np.zeros((4, 27)), ValueError, "27 classes, but there are 28 .* extra"),
        (EMISSIONS.T, ValueError, "axes look swapped"),
        (EMISSIONS[None], ValueError, "use decode_batch"),
        ([[0, 1], [0]], ValueError, "cannot be made into an array"),
        ("emissions.npy", TypeError, "real numbers, not str"),
        (None, TypeError, "real numbers"),
        (EMISSIONS.astype(complex), TypeError, "real numbers"),
    ],
)
def test_bad_emissions(emissions, error, cause):
    with pytest.raises(error, match=cause):
        DECODER.decode(emissions)


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"lengths": [3, -1]}, ValueError, "length of item 1 is -1"),
        ({"lengths": [6, 5]}, ValueError, "length of item 0 is 6"),
        ({"lengths": [5]}, ValueError, "1 lengths for a batch of 2"),
        ({"lengths": [0.5, 1]}, TypeError, "lengths must be integers"),
        ({"num_threads": 0}, ValueError, "num_threads is 0"),
        ({"n": 0}, ValueError, "n-best size is 0"),
        ({"hotwords": "cat"}, TypeError, "list of strings"),
    ],
)
def test_bad_call_arguments(arguments, error, cause):
    with pytest.raises(error, match=cause):
        DECODER.decode_batch_nbest(np.zeros((2, 5, 28)), **{"n": 1} | arguments)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"beam_width": 0}, ValueError, "beam_width is 0"),
        ({"beam_width": 10**30}, ValueError, "limit of 65536"),
        ({"beam_width": 2.5}, TypeError, "beam_width must be an integer"),
        ({"beam_margin": np.nan}, ValueError, "beam_margin is NaN"),
        ({"label_selection_size": -1}, ValueError, "label_selection_size is -1"),
        ({"lm_weight": -1}, ValueError, "must not be negative"),
        ({"word_bonus": np.inf}, ValueError, "word_bonus is inf"),
        ({"hotwords": {"cat": np.nan}}, ValueError, 'hotword "cat"'),
        ({"lm": "en.arpa"}, TypeError, "LanguageModel.load"),
        ({"lm_unit": "letter"}, ValueError, "'word', 'label'"),
        ({"vocabulary": []}, ValueError, "none of the vocabulary"),
        ({"vocabulary": ["new york"]}, ValueError, "holds a space"),
        ({"alpha": 0.5}, TypeError, "alpha"),
    ],
)
def test_bad_options(options, error, cause):
    with pytest.raises(error, match=cause):
        ctc.Decoder(LETTERS, **options)
    with pytest.raises(error, match=cause):
        DECODER.with_options(**options)


def test_with_options_makes_a_new_decoder_and_options_can_rebuild_it():
    changes = {"lm": oracle.word_model(), "beam_width": 4, "hotwords": ["mat"]}
    changed = DECODER.with_options(**changes)
    expected = ctc.Decoder(LETTERS, **changes).decode(EMISSIONS)
    assert changed.decode(EMISSIONS) == expected
    assert ctc.Decoder(changed.labels, **changed.options).decode(EMISSIONS) == expected
    assert (DECODER.options["lm"], DECODER.options["word_bonus"]) == (None, 0)


def test_probabilities_that_do_not_sum_to_one():
    rows = np.array([[0.5, 0, 0], [0, 1, 0], [0, 0.2, 0.05], [0.5, 0, 0]])
    decoder = ctc.Decoder(["", "a", "b"])
    declared = decoder.with_options(input_type="probabilities")
    assert declared.decode(rows).score == pytest.approx(np.log(0.8), 1e-5)
    with pytest.raises(ValueError, match=r"frame 1.*sums to 0"):
        declared.decode(rows * [[1], [0], [1], [1]])
    for call in (
        decoder.decode,
        decoder.stream().feed,
        lambda x: decoder.align(x, "a"),
    ):
        with pytest.raises(ValueError, match=r'frame 0 sums to 0.5.*input_type to "p'):
            call(rows)
    with pytest.raises(ValueError, match=r'frame 1.*input_type to "probabilities"'):
        decoder.decode(rows[1:])


def test_only_an_input_that_never_leaves_the_unit_range_is_refused():
    decoder, chances = ctc.Decoder(oracle.LETTERS), np.exp(oracle.speak("cat"))
    zeros = np.zeros_like(chances)
    for doubtful in (0.9 * chances, np.vstack([zeros, chances])):
        for given in (doubtful, decoder.top_k(doubtful)):
            with pytest.raises(ValueError, match="input_type"):
                decoder.decode(given)
    as_logits = decoder.with_options(input_type="logits")
    for start in (zeros, np.tile(0.9 * chances, (30, 1))):
        logits = np.vstack([start, 20 * chances])
        assert decoder.decode(logits) == as_logits.decode(logits)
        assert decoder.decode(decoder.top_k(logits)).text.endswith("cat")
    assert decoder.decode(zeros) == as_logits.decode(zeros)


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_zeros_do_not_make_a_stream_read_probabilities_as_logits(dtype):
    decoder, logits = ctc.Decoder(oracle.LETTERS), oracle.speak("cat").astype(dtype)
    zeros = np.zeros_like(logits)
    expected = decoder.decode(np.vstack([zeros, zeros, logits]))
    for chunk in (logits, np.exp(logits)):
        stream = decoder.stream()
        stream.feed(zeros)
        stream.feed(zeros)
        with pytest.raises(ValueError, match="input_type"):
            stream.feed(0.9 * np.exp(logits))
        stream.feed(chunk)
        assert stream.finish().text == expected.text


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("convert", [np.asarray, np.exp])
@pytest.mark.parametrize("padding", [0, -100, -np.inf])
def test_padding_needs_no_lengths(padding, convert, dtype):
    decoder = ctc.Decoder(oracle.LETTERS, lm=oracle.word_model())
    batch = convert(np.stack([oracle.speak("the cat sat")] * 2)).astype(dtype)
    batch[0, 14:] = padding
    expected = decoder.decode_batch(batch, [14, 22])
    assert [x.text for x in expected] == ["the cat", "the cat sat"]
    assert decoder.decode_batch(batch) == expected
    top = decoder.top_k(batch)
    assert decoder.decode_batch(top) == decoder.decode_batch(top, [14, 22])


def test_what_is_padding():
    decoder = ctc.Decoder(oracle.LETTERS)
    batch = np.stack([oracle.speak("cat")] * 2).astype(np.float16)
    batch[0] *= 0  # A mask leaves zeros of both signs.
    batch[0, :, 1] = 0
    assert [x.text for x in decoder.decode_batch(batch)] == ["", "cat"]
    batch[1, 4:] = 0
    assert decoder.decode_batch(batch, [0, 6])[1] == decoder.decode(batch[1])
    batch[0, 3:] = np.nan
    with pytest.raises(ValueError, match="item 0, frame 3: class 0 is NaN"):
        decoder.decode_batch(batch)
