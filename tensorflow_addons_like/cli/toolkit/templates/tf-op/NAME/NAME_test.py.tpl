import tensorflow as tf

from %{name} import %{name}


class %{Name}OpTest(tf.test.TestCase):
    def test_values(self):
        self.assertAllEqual(%{name}([[1.0, -2.5]]), [[2.0, -5.0]])

    def test_shape_is_known_in_a_graph(self):
        self.assertEqual(
            tf.function(%{name})
            .get_concrete_function(tf.TensorSpec([None, 3]))
            .output_shapes.as_list(),
            [None, 3],
        )

    def test_gradient(self):
        self.assertAllClose(
            *tf.test.compute_gradient(%{name}, [tf.constant([1.0, -2.5])]), atol=1e-3
        )
