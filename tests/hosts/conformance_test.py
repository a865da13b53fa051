"""The same cases in every host, against known answers and the NumPy interface."""

import concurrent.futures
from contextlib import nullcontext

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import hosts, oracle, toy

REFERENCE = hosts.NumPy()
DECODER = toy.decoder()
SPOKEN = ["the ?oat sails", "a café", "", "is"]
TEXTS = ["the boat sails", "a café", "", "is"]
LOGITS, LENGTHS = toy.batch(SPOKEN)
CLASSES = len(toy.LABELS)


def run(host, module, emissions, lengths=None, hotwords=None, item_hotwords=None):
    lengths = None if lengths is None else host.tensor(np.asarray(lengths))
    inputs = (host.tensor(emissions), lengths, hotwords)
    return host.plain(module(*inputs, item_hotwords=item_hotwords))


def needs_batches(host):
    if isinstance(host, hosts.C):
        pytest.skip("it takes one item, with its sizes; c_test.py has its errors")


def as_float32(value):
    if isinstance(value, list):
        return [as_float32(element) for element in value]
    return np.float32(value) if isinstance(value, float) else value


def conform(host, *inputs, decoder=DECODER, nbest=None):
    """Returns the host's result, which must be exactly the NumPy interface's."""
    ours, reference = (
        run(h, h.module(decoder, nbest), *inputs) for h in (host, REFERENCE)
    )
    for field in hosts.FIELDS:
        assert as_float32(ours[field]) == as_float32(reference[field]), field
    return ours


def changed(array, index, value):
    array = array.copy()
    array[index] = value
    return array


def test_known_answer(host):
    result = conform(host, LOGITS, LENGTHS)
    assert result["text"] == TEXTS
    assert result["labels"][3] == [toy.LABELS.index(c) for c in "is"]
    assert result["words"] == [text.split() for text in TEXTS]
    assert result["word_start"] == [[0, 8, 18], [0, 4], [], [0]]
    assert result["word_end"] == [[5, 15, 27], [1, 11], [], [3]]
    assert result["word_confidence"][0] == pytest.approx([1, 0.438, 1], abs=0.005)


def test_a_decoder_carries_its_readings_of_numbers(host):
    decoder = toy.decoder(language="en", hotwords=["X200"], vocabulary=["X200", "42"])
    inputs = toy.batch(["x two hundred", "forty two"])
    assert conform(host, *inputs, decoder=decoder)["text"] == ["X200", "forty two"]


def test_a_mixture_with_a_kenlm_file(host):
    path = "tensorflow_addons_like/ctc/lm/testdata/kenlm/probing.bin"
    mixture = ctc.LanguageModel.mix([ctc.LanguageModel.load(path), toy.model()])
    decoder = toy.decoder(lm=mixture)
    assert conform(host, LOGITS, LENGTHS, decoder=decoder)["text"] == TEXTS


@pytest.mark.parametrize("dtype", [np.float16, np.float64, np.int32])
def test_types_of_emissions(host, dtype):
    assert conform(host, LOGITS.astype(dtype), LENGTHS)["text"] == TEXTS


@pytest.mark.parametrize("dtype", [np.int64, np.uint8])
def test_types_of_lengths(host, dtype):
    lengths = np.array([6, 2, 0, 0], dtype)
    assert conform(host, LOGITS, lengths)["text"] == ["the", "a", "", ""]


def test_without_lengths(host):
    assert conform(host, LOGITS)["text"] == TEXTS


@pytest.mark.parametrize("convert", [np.asarray, np.exp])
def test_padding_of_zeros_needs_no_lengths(host, convert):
    needs_batches(host)
    frames = np.arange(LOGITS.shape[1])[:, None]
    emissions = convert(oracle.log_softmax(LOGITS)) * (frames < LENGTHS[:, None, None])
    result = conform(host, emissions)
    assert result["text"] == TEXTS
    assert result == conform(host, emissions, LENGTHS)


def test_probabilities(host):
    weights = np.exp(LOGITS)
    assert conform(host, weights / weights.sum(2, keepdims=True))["text"] == TEXTS


@pytest.mark.parametrize("axes", [(1, 0, 2), (0, 2, 1), (2, 1, 0)])
def test_strides(host, axes):
    strided = np.ascontiguousarray(LOGITS.transpose(axes)).transpose(axes)
    assert conform(host, strided, LENGTHS)["text"] == TEXTS


def test_padding_is_never_read(host):
    emissions = changed(LOGITS, np.s_[1, 12:], np.nan)
    assert conform(host, emissions, LENGTHS)["text"] == TEXTS


@pytest.mark.parametrize("nbest", [None, 2])
@pytest.mark.parametrize("items, frames", [(0, 0), (0, 5), (2, 0)])
def test_empty(host, items, frames, nbest):
    emissions = np.zeros((items, frames, CLASSES), np.float32)
    for lengths in (None, np.zeros(items, np.int32)):
        result = conform(host, emissions, lengths, nbest=nbest)
        assert result["text"] == [["", ""] if nbest else ""] * items


def test_a_word_pays_for_a_label_that_a_constraint_drops(host):
    decoder = DECODER.with_options(pattern="the boat")
    result = conform(host, toy.batch(["the boats"])[0], decoder=decoder)
    assert result["word_confidence"][0] == pytest.approx([1, 0], abs=0.005)


@pytest.mark.parametrize("nbest", [None, 2])
def test_a_pattern(host, nbest):
    decoder = DECODER.with_options(pattern=r"(the|a) c\w+( sails)?")
    texts = conform(host, LOGITS, LENGTHS, decoder=decoder, nbest=nbest)["text"]
    best = [text[0] for text in texts] if nbest else texts
    assert best[:3] == ["the coat sails", "a café", ""]


@pytest.mark.parametrize("nbest", [None, 2])
def test_a_lexicon(host, nbest):
    sounds = {"The": "the", "Boat": "coat", "sails": "sails", "sales": "sails"}
    lexicon = {word: [list(letters)] for word, letters in sounds.items()}
    decoder = DECODER.with_options(lexicon=lexicon)
    result = conform(host, LOGITS[:1], decoder=decoder, nbest=nbest)
    words = ["The", "Boat", "sails"]
    assert result["words"] == [[words, [*words[:2], "sales"]] if nbest else words]


def test_nbest_is_filled_up(host):
    result = conform(host, LOGITS, LENGTHS, nbest=3)
    assert result["text"][0][:2] == ["the boat sails", "the coat sails"]
    assert result["text"][2] == ["", "", ""]
    assert result["score"][2][0] > -np.inf
    assert result["score"][2][1:] == [-np.inf, -np.inf]
    assert result["words"][2] == [[], [], []]


def test_nbest_of_one_keeps_its_axis(host):
    assert conform(host, LOGITS, nbest=1)["text"] == [[text] for text in TEXTS]


def test_hotwords_last_for_one_call(host):
    module = host.module(DECODER)
    lists = [["coat"], ["coat"], None, ["COAT", ""], [], ["sails"], ["coat"]]
    words = [run(host, module, LOGITS, None, h)["words"][0][1] for h in lists]
    assert words == ["coat", "coat", "boat", "coat", "boat", "boat", "coat"]


def test_hotwords_add_to_the_decoders(host):
    decoder = toy.decoder(hotwords={"coat": 25.0})
    result = conform(host, LOGITS, LENGTHS, ["café"], decoder=decoder)
    plain = conform(host, LOGITS, LENGTHS)
    assert result["text"][0] == "the coat sails"
    assert result["score"][1] == pytest.approx(plain["score"][1] + 20, abs=1e-3)


@pytest.mark.parametrize("nbest", [None, 1])
def test_each_item_has_its_own_hotwords(host, nbest):
    emissions, _ = toy.batch(["the ?oat sails"] * 4)
    lists = [["is", "coat"], None, [], ["coat"]]
    for shared in (None, ["sails"]):
        result = conform(host, emissions, None, shared, lists, nbest=nbest)
        assert [text[4] for text in np.ravel(result["text"])] == list("cbbc")
    if isinstance(host, hosts.C):
        return
    with pytest.raises(host.bad_value, match="3 lists, but the batch has 4 items"):
        run(host, host.module(DECODER), emissions, None, None, lists[:3])


def test_written_forms_auto_weights_and_a_joiner(host):
    hotwords = [ctc.Hotword("The Co.", sounds_like=["the boat"]), "sails"]
    decoder = toy.decoder(hotwords=hotwords, hotword_weight="auto", joiner="-")
    result = conform(host, LOGITS, LENGTHS, ["café"], decoder=decoder)
    assert result["words"][0] == ["The", "Co.", "s-a-i-l-s"]
    assert result["text"][0] == "The Co. s-a-i-l-s"


def test_a_calls_hotword_has_a_written_form(host):
    given = [ctc.Hotword("Coat®", 25.0, ["goat"]), ctc.Hotword("Café")]
    strings = ["Coat®\t25\tgoat", "Café\t\t"]
    expected = run(REFERENCE, REFERENCE.module(DECODER), LOGITS, None, given)
    assert expected["text"][:2] == ["the Coat® sails", "a Café"]
    in_graph = isinstance(host, hosts.TfFunction | hosts.TorchScript | hosts.Onnx)
    forms = [given] * (not in_graph) + [strings] * (not isinstance(host, hosts.NumPy))
    for hotwords in forms:
        found = run(host, host.module(DECODER), LOGITS, None, hotwords)
        for field in hosts.FIELDS:
            assert as_float32(found[field]) == as_float32(expected[field])


def test_a_calls_python_hotwords_are_read_aloud(host):
    in_graph = hosts.TfFunction | hosts.TorchScript | hosts.TorchOp | hosts.Onnx
    if isinstance(host, hosts.C | in_graph):
        pytest.skip("no Python sees its hotwords")
    decoder = toy.decoder(language="en")
    emissions, _ = toy.batch(["twenty two or two ?oats", "doctor lane has x ten"])
    lists = [[ctc.Hotword("Coats", 9.0)], ["X10", "Dr. Lane"]]
    result = conform(host, emissions, None, ["2"], lists, decoder=decoder)
    assert result["text"] == ["twenty two or 2 Coats", "doctor lane has X10"]


def test_a_string_with_tabs_has_a_weight_or_is_refused(host):
    if isinstance(host, hosts.NumPy):
        pytest.skip("it takes a Hotword, or a mapping to weights")
    module = host.module(DECODER)
    expected = run(REFERENCE, REFERENCE.module(DECODER), LOGITS, None, {"Coat": 25})
    found = run(host, module, LOGITS, None, ["Coat\t25"])
    for field in hosts.FIELDS:
        assert as_float32(found[field]) == as_float32(expected[field])
    for string, cause in [
        ("coat\thigh\tgoat", 'the weight "high" of the hotword "coat" is not a number'),
        ("coat\tgoat", 'the weight "goat"'),
        ("coat\t2,5\t", 'the weight "2,5"'),
        ("\t2\tgoat", "begins with a tab"),
    ]:
        with pytest.raises(host.bad_value, match=cause):
            run(host, module, LOGITS, None, [string])


def test_hotwords_that_cannot_be_spelled_warn(host):
    module = host.module(DECODER)
    message = 'the labels cannot spell 1 of the 2 hotwords, such as "港"'
    in_graph = isinstance(host, hosts.TfFunction | hosts.Onnx)  # Those only log it.
    for _ in range(2):
        with nullcontext() if in_graph else pytest.warns(UserWarning, match=message):
            result = run(host, module, LOGITS, None, ["港", "coat"])
        assert result["text"][0] == "the coat sails"


@pytest.mark.parametrize("nbest", [None, 2])
def test_right_to_left(host, nbest):
    labels = ["", " ", *"אבגדהוחמ25AB"]
    decoder = ctc.Decoder(
        labels,
        direction="rtl",
        lm=ctc.LanguageModel.build(["אב 25 גד", "אב AB"]),
        vocabulary=["אב", "גד", "גה", "25", "AB"],
    )
    shown = [{"ה": 0.6, "ד": 0.4}, *"ג 2", {"ו": 0.6, "5": 0.4}, *" בא"]
    emissions = np.stack([oracle.speak(shown, labels)] * 2)
    inputs = (emissions, None, None, [[], ["25 גה\t30"]])
    if isinstance(host, hosts.NumPy):
        inputs = (*inputs[:3], [[], {"25 גה": 30}])
    result = run(host, host.module(decoder, nbest), *inputs)
    best = {
        name: [x[0] for x in result[name]] if nbest else result[name]
        for name in ("text", "word_start", "word_end")
    }
    assert best["text"] == ["אב 25 גד", "אב 25 גה"]
    assert best["word_start"] == [[12, 6, 0]] * 2
    assert best["word_end"] == [[15, 9, 3]] * 2
    conform(host, emissions, decoder=decoder, nbest=nbest)


@pytest.mark.parametrize(
    "decoder",
    [
        DECODER,
        toy.decoder(vocabulary=["a", "be", "cab"]),
        ctc.Decoder(["▁the", "s", "▁", "<0xE6>", "<0xB8>", "<0xAF>", "<blank>"]),
        ctc.Decoder(["", "港", "TH", "🙂", "\0"], word_boundary=None),
    ],
    ids=["model", "vocabulary", "pieces", "no_boundary"],
)
@pytest.mark.parametrize("nbest", [None, 4])
def test_noise(host, decoder, nbest):
    random = np.random.default_rng(0)
    emissions = 4 * random.standard_normal((9, 40, len(decoder.labels)), np.float32)
    lengths = random.integers(0, 41, 9)
    result = conform(host, emissions, lengths, decoder=decoder, nbest=nbest)
    assert len(set(map(str, result["text"]))) > 4


def test_threads_share_a_module(host):
    module = host.module(DECODER)
    run(host, module, LOGITS, None, [])

    def heard(hotword):
        return run(host, module, LOGITS, None, [hotword])["words"][0][1]

    hotwords = ["coat", "boat", "boat"] * 20
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(heard, hotwords)) == hotwords


BAD_VALUES = {
    "nan": ([changed(LOGITS, (1, 3, 2), np.nan)], "item 1"),
    "inf": ([changed(LOGITS, (0, 7, 2), np.inf)], "frame 7"),
    "only_minus_inf": ([changed(LOGITS, (3, 1), -np.inf)], "item 3"),
    "first_bad_item": ([changed(LOGITS, np.s_[1:, 0], np.nan)], "item 1"),
    "scaled": ([0.9 * np.exp(LOGITS)], "set input_type"),
    "classes": ([LOGITS[:, :, 1:]], "28 classes, but there are 29 labels"),
    "classes_when_empty": ([LOGITS[:0, :, 1:]], "28 classes"),
    "no_classes": ([LOGITS[:, :, :0]], "0 classes"),
    "swapped_axes": ([LOGITS.swapaxes(1, 2)[:, :, :9]], "swapped"),
    "rank_1": ([LOGITS[0, 0]], "shape (29,)"),
    "rank_2": ([LOGITS[0]], "shape (28, 29)"),
    "rank_4": ([LOGITS[None]], "shape (1, 4, 28, 29)"),
    "too_long": ([LOGITS, [1, 29, 0, 0]], "item 1 is 29"),
    "past_32_bits": ([LOGITS, [1, 2**32, 0, 0]], "item 1 is 4294967296"),
    "negative": ([LOGITS, [1, 2, -1, 0]], "item 2 is -1"),
    "length_count": ([LOGITS, [1, 2]], "2 lengths for a batch of 4"),
    "length_matrix": ([LOGITS, LENGTHS[:, None]], "shape (4, 1)"),
    "length_scalar": ([LOGITS, 3], "shape ()"),
}


@pytest.mark.parametrize("case", BAD_VALUES)
def test_bad_value(host, case):
    needs_batches(host)
    inputs, cause = BAD_VALUES[case]
    with pytest.raises(ValueError) as reference:
        run(REFERENCE, REFERENCE.module(DECODER), *inputs)
    module = host.module(DECODER)
    with pytest.raises(host.bad_value) as ours:
        run(host, module, *inputs)
    assert cause in str(reference.value)
    assert str(reference.value) in str(ours.value)
    assert run(host, module, LOGITS)["text"] == TEXTS


@pytest.mark.parametrize(
    "inputs",
    [[LOGITS.astype(np.complex64)], [LOGITS, LENGTHS.astype(np.float32)]],
    ids=["complex", "float_lengths"],
)
def test_bad_type(host, inputs):
    needs_batches(host)
    with pytest.raises(TypeError) as reference:
        run(REFERENCE, REFERENCE.module(DECODER), *inputs)
    kind = RuntimeError if isinstance(host, hosts.TorchScript) else TypeError
    with pytest.raises(kind) as ours:
        run(host, host.module(DECODER), *inputs)
    assert str(reference.value) in str(ours.value)


def test_bad_nbest(host):
    with pytest.raises(ValueError, match="n-best size is 0, but must be at least 1"):
        run(host, host.module(DECODER, 0), LOGITS)
