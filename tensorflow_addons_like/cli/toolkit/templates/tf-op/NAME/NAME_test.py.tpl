import tensorflow as tf

from %{name} import %{name}


class %{Name}OpTest(tf.test.TestCase):
    def test_values(self):
        self.assertAllEqual(%{name}([[1.0, -2.5]]), [[2.0, -5.0]])

    def test_attribute(self):
        self.assertAllEqual(%{name}([1.0, -2.5], factor=3), [3.0, -7.5])
        with self.assertRaisesRegex(tf.errors.InvalidArgumentError, "factor is inf"):
            %{name}([1.0], factor=float("inf"))

    def test_input_check(self):
        with self.assertRaisesRegex(tf.errors.InvalidArgumentError, "element 1 of x"):
            %{name}([1.0, float("nan")])

    def test_shape_is_known_in_a_graph(self):
        self.assertEqual(
            tf.function(%{name})
            .get_concrete_function(tf.TensorSpec([None, 3]))
            .output_shapes.as_list(),
            [None, 3],
        )

    def test_gradient(self):
        registered, numerical = tf.test.compute_gradient(
            lambda x: %{name}(x, factor=-3), [tf.constant([1.0, -2.5])]
        )
        self.assertAllClose(registered, numerical, atol=1e-3)
