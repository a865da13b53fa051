import inspect

import keras
import numpy as np
import pytest
import tensorflow as tf

import tensorflow_addons_like.tensorflow as tfal_tf

LOGITS = np.random.default_rng(0).normal(0, 3, (5, 12, 6)).astype(np.float32)
LENGTHS = np.array([12, 7, 3, 12, 9])


def assert_same(ours, theirs):
    assert [np.asarray(x).dtype for x in ours] == [np.asarray(x).dtype for x in theirs]
    np.testing.assert_array_equal(ours[0], theirs[0], strict=True)
    assert np.shape(ours[1]) == np.shape(theirs[1])
    np.testing.assert_allclose(ours[1], theirs[1], atol=1e-4)


def test_takes_the_same_arguments():
    def defaults(function):
        parameters = inspect.signature(function).parameters
        return [(name, one.default) for name, one in parameters.items()]

    assert defaults(tfal_tf.ctc_decode) == defaults(keras.ops.ctc_decode)


@pytest.mark.parametrize("strategy", ["greedy", "beam_search"])
@pytest.mark.parametrize("mask_index", [0, 2, 5, -2, None])
@pytest.mark.parametrize("merge_repeated", [True, False])
@pytest.mark.parametrize(("beam_width", "top_paths"), [(100, 1), (4, 3)])
def test_gives_the_results_of_keras(
    strategy, mask_index, merge_repeated, beam_width, top_paths
):
    options = (strategy, beam_width, top_paths, merge_repeated, mask_index)
    assert_same(
        tfal_tf.ctc_decode(LOGITS, LENGTHS, *options),
        keras.ops.ctc_decode(LOGITS, LENGTHS, *options),
    )


@pytest.mark.parametrize("dtype", ["float16", "float64"])
def test_other_types_and_an_empty_item(dtype):
    arguments = (LOGITS.astype(dtype), [12, 0, 1, 2, 3], "beam_search")
    assert_same(tfal_tf.ctc_decode(*arguments), keras.ops.ctc_decode(*arguments))


def test_minus_one_is_the_last_class():
    # Keras's own beam search doubles every other class here.
    assert_same(
        tfal_tf.ctc_decode(LOGITS, LENGTHS, "beam_search", mask_index=-1),
        keras.ops.ctc_decode(LOGITS, LENGTHS, "beam_search", mask_index=5),
    )


def test_in_a_graph_and_in_a_saved_functional_model(tmp_path):
    def decode(logits, lengths):
        return tfal_tf.ctc_decode(logits, lengths, "beam_search", 8, 2, mask_index=1)

    expected = keras.ops.ctc_decode(LOGITS, LENGTHS, "beam_search", 8, 2, mask_index=1)
    specs = [tf.TensorSpec([None, None, None]), tf.TensorSpec([None], tf.int64)]
    assert_same(tf.function(decode, specs)(LOGITS, LENGTHS), expected)
    inputs = [keras.Input((None, 6)), keras.Input((), dtype="int32")]
    keras.Model(inputs, decode(*inputs)).save(tmp_path / "m.keras")
    model = keras.saving.load_model(tmp_path / "m.keras")
    assert_same(model([LOGITS, LENGTHS]), expected)


def test_unknown_strategy():
    with pytest.raises(ValueError, match="beam_search"):
        tfal_tf.ctc_decode(LOGITS, LENGTHS, "beam")
