import numpy as np
import pytest
import tensorflow as tf
from levenshtein import levenshtein


def batch(seed, rows=200, width=9):
    random = np.random.default_rng(seed)
    return random.integers(0, 3, (rows, width)), random.integers(0, width + 1, rows)


def sparse(tokens, lengths):
    return tf.RaggedTensor.from_tensor(tokens, lengths).to_sparse()


def test_agrees_with_tensorflows_own():
    first, second = batch(0), batch(1, width=5)
    expected = tf.edit_distance(sparse(*first), sparse(*second), normalize=False)
    np.testing.assert_array_equal(levenshtein(*first, *second), expected)


def test_no_rows():
    assert levenshtein(*batch(0, rows=0), *batch(1, rows=0)).shape == (0,)


def test_bad_input():
    with pytest.raises(tf.errors.InvalidArgumentError, match="row 0 has length 2"):
        levenshtein([[1]], [2], [[1]], [1])
    with pytest.raises(tf.errors.InvalidArgumentError, match="number of rows"):
        levenshtein(*batch(0, rows=2), *batch(1, rows=3))


def test_in_a_saved_model(tmp_path):
    signature = [tf.TensorSpec(s, tf.int64) for s in [[None, None], [200]] * 2]
    module = tf.Module()
    module.run = tf.function(lambda *inputs: levenshtein(*inputs), signature)
    assert module.run.get_concrete_function().output_shapes == [200]
    tf.saved_model.save(module, str(tmp_path))
    inputs = *batch(0), *batch(1)
    loaded = tf.saved_model.load(str(tmp_path))
    np.testing.assert_array_equal(loaded.run(*inputs), levenshtein(*inputs))
