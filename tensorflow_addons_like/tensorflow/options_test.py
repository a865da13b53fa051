"""`padded` and `top_k`, in the module and the layer."""

import pickle

import keras
import numpy as np
import pytest
import tensorflow as tf

import tensorflow_addons_like.tensorflow as tfal_tf
from tensorflow_addons_like import ctc
from tests.support import toy

DECODER = toy.decoder()
LOGITS, LENGTHS = toy.batch(["the ?oat", "a café is", ""])
TEXTS = ["the boat", "a café is", ""]
PADDING = {
    "labels": -1,
    "words": b"",
    "word_start": -1,
    "word_end": -1,
    "word_confidence": 0,
}
KINDS = [tfal_tf.CTCDecoder, tfal_tf.CTCDecoderLayer]


def texts(tensor):
    return [text.decode() for text in np.asarray(tensor).ravel()]


def check_padded(padded, ragged):
    assert texts(padded.text) == texts(ragged.text)
    np.testing.assert_array_equal(padded.score, ragged.score)
    for name, padding in PADDING.items():
        dense = np.asarray(getattr(padded, name))
        counts = np.asarray(
            padded.label_count if name == "labels" else padded.word_count
        )
        assert dense.shape == (*ragged.text.shape, counts.max(initial=0))
        for index in np.ndindex(counts.shape):
            row = getattr(ragged, name)[index].numpy().tolist()
            assert counts[index] == len(row)
            assert dense[index].tolist() == row + [padding] * (
                dense.shape[-1] - len(row)
            )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("nbest", [None, 3])
@pytest.mark.parametrize("items", [slice(3), slice(2, 3), slice(0)])
def test_padded_holds_the_ragged_values(kind, nbest, items):
    inputs = LOGITS[items], LENGTHS[items]
    check_padded(
        kind(DECODER, nbest, padded=True)(*inputs), kind(DECODER, nbest)(*inputs)
    )


def test_signatures(tmp_path):
    module = tfal_tf.CTCDecoder(DECODER, 3)
    tf.saved_model.save(module, tmp_path)
    signatures = tf.saved_model.load(tmp_path).signatures
    assert set(signatures) == {"serving_default", "padded", "feed"}
    inputs = {"emissions": tf.constant(LOGITS), "lengths": tf.constant(LENGTHS)}
    ragged = tfal_tf.CTCDecoderOutput(**signatures["serving_default"](**inputs))
    check_padded(tfal_tf.CTCPaddedOutput(**signatures["padded"](**inputs)), ragged)
    for name, spec in signatures["padded"].structured_outputs.items():
        axes = [None, 3] + [None] * (name in PADDING)
        assert spec.shape.as_list() == axes


def test_a_saved_module_keeps_its_options(tmp_path):
    module = tfal_tf.CTCDecoder(DECODER, padded=True, top_k=True)
    tf.saved_model.save(module, tmp_path)
    for other in (tf.saved_model.load(tmp_path), pickle.loads(pickle.dumps(module))):
        for emissions in (LOGITS, LOGITS.astype(np.float16), DECODER.top_k(LOGITS)):
            output = other(emissions, LENGTHS)
            assert texts(output.text) == TEXTS
            assert output.word_count.numpy().tolist() == [2, 3, 0]
        assert other.feed(0, LOGITS[0], True).text == b"the boat"
        assert other(DECODER.top_k(LOGITS), [6, 2, 0]).text[1] == b"a"
        with pytest.raises((ValueError, tf.errors.OpError), match=r"\[\?,\?,29\]"):
            other(LOGITS[..., 1:])


def test_a_keras_file_keeps_its_options(tmp_path):
    inputs = keras.Input((None, len(toy.LABELS)))
    layer = tfal_tf.CTCDecoderLayer(DECODER, 2, padded=True, top_k=12)
    keras.Model(inputs, layer(inputs)._asdict()).save(tmp_path / "model.keras")
    model = keras.saving.load_model(tmp_path / "model.keras")
    assert model.layers[-1].get_config()["selection"]["k"] == 12
    output = model(LOGITS)
    assert texts(output["text"][:, 0]) == TEXTS
    for name, symbolic in model.output.items():
        assert symbolic.dtype == output[name].dtype.name
        assert tf.TensorShape(symbolic.shape).is_compatible_with(output[name].shape)


def test_a_functional_model_takes_a_top_k():
    inputs = [keras.Input((None, None), dtype=dtype) for dtype in ("float32", "int32")]
    model = keras.Model(
        inputs, tfal_tf.CTCDecoderLayer(DECODER)(ctc.TopK(*inputs)).text
    )
    assert texts(model(list(DECODER.top_k(LOGITS)))) == TEXTS


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("as_probabilities", [False, True])
@pytest.mark.parametrize("blank", [0, -1])
def test_top_k_equals_dense(kind, as_probabilities, blank):
    decoder = ctc.Decoder(
        np.roll(toy.LABELS, blank).tolist(), blank=blank, label_selection_size=5
    )
    emissions = 4 * np.random.default_rng(0).standard_normal((6, 40, 29), np.float32)
    if as_probabilities:
        emissions = tf.nn.softmax(emissions).numpy()
    lengths = [40, 30, 20, 10, 1, 0]
    emissions[1, 30:] = np.nan
    dense, selecting = kind(decoder)(emissions, lengths), kind(decoder, top_k=True)
    graph = tf.function(
        lambda x: selecting(x, lengths), input_signature=[tf.TensorSpec([None] * 3)]
    )
    given = kind(decoder)(decoder.top_k(emissions), lengths)
    for output in (selecting(emissions, lengths), graph(emissions), given):
        assert output.labels.to_list() == dense.labels.to_list()
        assert output.word_start.to_list() == dense.word_start.to_list()
        np.testing.assert_allclose(output.score, dense.score, atol=1e-3)


def test_only_k_values_a_frame_reach_the_op():
    function = tf.function(tfal_tf.CTCDecoder(DECODER, top_k=True))
    graph = function.get_concrete_function(tf.TensorSpec([None] * 3)).graph
    (op,) = (op for op in graph.get_operations() if op.type.startswith("CTC"))
    assert [tensor.shape.as_list() for tensor in op.inputs[1:]] == [[None, None, 9]] * 2


def test_too_small_a_k_warns():
    with pytest.warns(UserWarning, match="larger k"):
        tfal_tf.CTCDecoder(DECODER, top_k=2)(LOGITS)
    with pytest.raises(ValueError, match="k is 0"):
        tfal_tf.CTCDecoder(DECODER, top_k=0)


@pytest.mark.parametrize(
    ("field", "index", "value"),
    [(0, 1, np.nan), (1, 1, 29), (1, 1, -1), (1, 1, 2**32 + 3), (1, 1, 0), (1, 0, 28)],
)
def test_a_bad_top_k_has_numpys_message(field, index, value):
    top = DECODER.top_k(LOGITS)
    top = top._replace(classes=top.classes.astype(np.int64))
    top[field][1, 2, index] = value
    with pytest.raises(ValueError, match="item 1, frame 2") as expected:
        DECODER.decode_batch(top)
    with pytest.raises(tf.errors.InvalidArgumentError) as error:
        tfal_tf.CTCDecoder(DECODER)(top)
    assert str(expected.value) in error.value.message


def test_a_top_k_whose_arrays_do_not_fit():
    module, (values, classes) = tfal_tf.CTCDecoder(DECODER), DECODER.top_k(LOGITS)
    with pytest.raises(tf.errors.InvalidArgumentError, match="but its classes"):
        module(ctc.TopK(values, classes[:, 1:]))
    with pytest.raises(tf.errors.InvalidArgumentError, match="but its classes"):
        module.feed(0, ctc.TopK(values[0], classes))
    with pytest.raises(TypeError, match="classes must be integers"):
        module(ctc.TopK(values, values))
