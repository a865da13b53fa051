import subprocess
import sys

import numpy as np
import tensorflow as tf
from absl.testing import parameterized

import tensorflow_addons_like.tensorflow as tfal_tf
from tensorflow_addons_like import library_path


def trace(x_shape, y_shape):
    specs = [tf.TensorSpec(shape, tf.int32) for shape in (x_shape, y_shape)]
    return tf.function(tfal_tf.my_add, autograph=False).get_concrete_function(*specs)


class MyAddTest(parameterized.TestCase):
    @parameterized.parameters(
        ([5, 4, 3, 2, 1], [1, 2, 3, 4, 5], [0, 6, 6, 6, 6]),
        ([7], [8], [0]),
        (7, 8, 0),
        ([], [], []),
        ([1, 2**31 - 1, -(2**31)], [1, 1, -1], [0, -(2**31), 2**31 - 1]),
    )
    def test_values(self, x, y, expected):
        self.assertEqual(tfal_tf.my_add(x, y).numpy().tolist(), expected)

    @parameterized.parameters([(2, 3)], [(4, 0, 2)], [(2, 1, 3, 1, 2, 1, 2, 1, 2)])
    def test_any_rank(self, shape):
        rng = np.random.default_rng(0)
        x, y = rng.integers(-(2**31), 2**31, (2, *shape), dtype=np.int32)
        expected = x + y
        expected.flat[:1] = 0
        np.testing.assert_array_equal(tfal_tf.my_add(x, y), expected, strict=True)

    def test_known_unequal_shapes_fail_at_graph_time(self):
        with self.assertRaisesRegex(ValueError, "must be equal"):
            trace([2], [3])

    def test_unknown_unequal_shapes_fail_at_run_time(self):
        add = trace(None, None)
        with self.assertRaisesRegex(
            tf.errors.InvalidArgumentError, r"same shape.*\[2\] and \[1,2\]"
        ):
            add(tf.constant([1, 2]), tf.constant([[1, 2]]))

    def test_shape_is_merged_from_both_inputs(self):
        self.assertEqual(trace([2, None], [None, 3]).output_shapes, [2, 3])

    def test_plain_load_in_a_v1_session(self):
        script = f"""
import tensorflow.compat.v1 as tf
ops = tf.load_op_library({library_path("my_add_ops")!r})
with tf.Graph().as_default(), tf.Session() as session:
    x = tf.placeholder(tf.int32)
    print(session.run(ops.my_add(x, [1, 2, 3]), {{x: [5, 4, 3]}}))
"""
        output = subprocess.check_output([sys.executable, "-c", script], text=True)
        self.assertEqual(output, "[0 6 6]\n")
