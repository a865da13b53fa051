import os
import subprocess
import sys
import tempfile

import numpy as np
import tensorflow as tf
from absl.testing import parameterized

import tensorflow_addons_like.tensorflow as tfal_tf
from tests.support import oracle

decode = tfal_tf.ctc_beam_search_decoder
# Bazel builds it, for one release. An installed wheel is tested without it.
REFERENCE = "tests/oracles/_reference_beam_search.so"


def unpack(result):
    """Per item, a list of (labels, score)."""
    decoded, scores = result
    dense = [tf.sparse.to_dense(path, -1).numpy() for path in decoded]
    return [
        [
            (tuple(path[item][path[item] >= 0]), score)
            for path, score in zip(dense, row, strict=True)
        ]
        for item, row in enumerate(scores.numpy())
    ]


def decode_one(logits, **options):
    return unpack(decode(np.asarray(logits)[:, None], [len(logits)], **options))[0]


def random_logits(rng, shape):
    """Flat, peaky or extreme, as the search takes other branches for each."""
    logits = rng.normal(size=shape) * rng.choice([0.5, 2, 5, 300])
    if rng.random() < 0.5:
        logits[..., -1] += rng.choice([0, 8], size=shape[:-1])
    return logits.astype(np.float32)


class BeamSearchCase(parameterized.TestCase):
    def assertSamePaths(self, actual, expected, logits=0):
        # TensorFlow's own rounding error grows with the logits.
        tolerance = {"rtol": 2e-5, "atol": 2e-5 + 5e-7 * np.abs(logits).max()}
        scores = np.array([score for _, score in expected])
        np.testing.assert_allclose([s for _, s in actual], scores, **tolerance)
        for (labels, _), (expected_labels, score) in zip(actual, expected, strict=True):
            tied = np.isclose(scores, score, **tolerance).sum() > 1
            if not tied:
                self.assertEqual(labels, expected_labels)


class OracleTest(BeamSearchCase):
    @parameterized.parameters(1, 2, 3, 5, 10, 17, 40, 100, 900)
    def test_equals_tensorflow(self, beam_width):
        rng = np.random.default_rng(beam_width)
        for _ in range(25 if beam_width <= 100 else 3):
            frames, items = rng.integers(6, 30), rng.integers(1, 5)
            classes = rng.choice([3, 4, 7, 16, 17, 33, 97, 150])
            logits = random_logits(rng, (frames, items, classes))
            lengths = rng.integers(5, frames + 1, items).astype(np.int32)
            top_paths = int(rng.integers(1, min(beam_width, 8) + 1))
            expected = tf.nn.ctc_beam_search_decoder(
                logits, lengths, beam_width, top_paths
            )
            actual = decode(logits, lengths, beam_width, top_paths)
            for ours, theirs in zip(unpack(actual), unpack(expected), strict=True):
                self.assertSamePaths(ours, theirs, logits)
            self.assertSameSparse(actual[0][0], expected[0][0])

    def assertSameSparse(self, actual, expected):
        for part in ("indices", "values", "dense_shape"):
            np.testing.assert_array_equal(
                getattr(actual, part), getattr(expected, part), strict=True
            )

    @parameterized.product(size=[0, 1, 2, 5, 19, 20], margin=[-1.0, 0.0, 1.5, 6.0])
    def test_label_selection_equals_tensorflows_decoder(self, size, margin):
        if "TEST_SRCDIR" not in os.environ:
            self.skipTest("the reference comes from Bazel")
        reference = tf.load_op_library(REFERENCE).reference_beam_search
        rng = np.random.default_rng(size)
        for _ in range(20):
            logits = random_logits(
                rng, (rng.integers(1, 25), rng.choice([3, 6, 20, 200]))
            )
            options = {
                "beam_width": int(rng.choice([1, 2, 4, 12, 30])),
                "label_selection_size": size,
                "label_selection_margin": margin,
            }
            paths, scores = reference(logits, **options)
            expected = [
                (tuple(path[path >= 0]), score)
                for path, score in zip(paths.numpy(), scores.numpy(), strict=True)
            ]
            self.assertSamePaths(
                decode_one(logits, top_paths=len(expected), **options), expected, logits
            )

    def test_long_input_equals_tensorflow(self):
        logits = (
            np.random.default_rng(0).normal(size=(4000, 1, 5)).astype(np.float32) * 30
        )
        expected = tf.nn.ctc_beam_search_decoder(logits, [4000], 60)
        self.assertSamePaths(
            unpack(decode(logits, [4000], 60))[0], unpack(expected)[0], logits
        )


class KnownAnswerTest(BeamSearchCase):
    @parameterized.parameters(
        ([[0.4, 0.6], [0.4, 0.6]], 100, {(0,): 0.64, (): 0.36}),
        (
            [[0.8, 0.2], [0.4, 0.6], [0.8, 0.2]],
            100,
            {(0,): 0.592, (0, 0): 0.384, (): 0.024},
        ),
        ([[0.05, 0.2, 0.75], [0.85, 0.05, 0.1]], 2, {(0,): 0.6375, (): 0.075}),
    )
    def test_probabilities(self, frames, beam_width, expected):
        actual = decode_one(
            np.log(frames), beam_width=beam_width, top_paths=len(expected)
        )
        self.assertSamePaths(
            actual, [(path, np.log(p)) for path, p in expected.items()]
        )

    def test_merge_repeated_only_touches_the_finished_path(self):
        logits = np.eye(2, dtype=np.float32)[[0, 0, 1, 0, 0]] * 9
        [(labels, score)] = decode_one(logits)
        self.assertEqual(labels, (0, 0))
        self.assertEqual(decode_one(logits, merge_repeated=True), [((0,), score)])
        raw = tfal_tf.raw_ops.ctc_beam_search_decoder_with_param(
            logits[:, None], [5], 10, 1
        )
        self.assertEqual(raw.decoded_values[0].numpy().tolist(), [0])

    def test_missing_paths_are_empty_at_minus_infinity(self):
        self.assertEqual(decode_one(np.zeros((2, 2)), top_paths=3)[2], ((), -np.inf))

    def test_selection_ties_go_to_the_lower_index(self):
        logits = np.zeros((1, 300), np.float32)
        paths = decode_one(logits, top_paths=4, label_selection_size=2)
        self.assertCountEqual([p for p, s in paths if s > -np.inf], [(), (0,), (1,)])

    def test_empty_inputs(self):
        self.assertEqual(decode_one(np.zeros((0, 3))), [((), 0)])
        decoded, scores = decode(
            tf.zeros([4, 0, 3]), tf.zeros([0], tf.int32), top_paths=2
        )
        self.assertEqual(scores.shape, [0, 2])
        self.assertEqual(decoded[1].dense_shape.numpy().tolist(), [0, 0])

    def test_only_a_blank(self):
        self.assertEqual(decode_one(np.ones((3, 1))), [((), 0)])

    def test_a_blank_of_minus_infinity_gives_the_exact_answer(self):
        rng = np.random.default_rng(0)
        for _ in range(50):
            logits = rng.normal(size=(4, 3)).astype(np.float32)
            logits[rng.random(4) < 0.6, 2] = -np.inf
            exact = oracle.text_scores(logits, 2, tuple)
            [(labels, score)] = decode_one(logits)
            self.assertEqual(labels, max(exact, key=exact.get))
            self.assertAlmostEqual(score, exact[labels], places=4)

    def test_some_minus_infinity_is_fine(self):
        logits = np.where(np.eye(3)[[0, 1, 1, 2, 1]], 0, -np.inf)
        self.assertEqual(
            decode_one(logits, top_paths=2), [((0, 1, 1), 0), ((), -np.inf)]
        )


class InvarianceTest(BeamSearchCase):
    logits = (np.random.default_rng(1).integers(-200, 200, (12, 6)) / 32).astype(
        np.float32
    )

    @parameterized.parameters((np.float32, 1000), (np.float64, 1e12))
    def test_offset(self, dtype, offset):
        shifted = self.logits.astype(dtype) + dtype(offset)
        self.assertEqual(
            decode_one(shifted, top_paths=3), decode_one(self.logits, top_paths=3)
        )

    @parameterized.parameters(0, 2, -3)
    def test_blank_anywhere(self, blank):
        order = np.insert(np.arange(5), blank % 6, 5)
        moved = decode_one(self.logits[:, order], top_paths=3, blank_index=blank)
        self.assertSamePaths(
            [(tuple(order[list(labels)]), score) for labels, score in moved],
            decode_one(self.logits, top_paths=3),
        )

    @parameterized.parameters(tf.float16, tf.bfloat16, tf.float64)
    def test_float_types(self, dtype):
        inputs = tf.cast(self.logits[:, None], dtype)
        result = decode(inputs, [12], top_paths=3)
        self.assertEqual(
            result[1].dtype, tf.float64 if dtype == tf.float64 else tf.float32
        )
        self.assertEqual(
            unpack(result), unpack(decode(tf.cast(inputs, "float32"), [12], 100, 3))
        )

    def test_padding_is_never_read(self):
        batch = np.stack([self.logits] * 9, axis=1)
        for item in range(9):
            batch[item:, item] = np.nan
        singles = [decode_one(self.logits[:length]) for length in range(9)]
        self.assertEqual(unpack(decode(batch, np.arange(9, dtype=np.int32))), singles)


class BadInputTest(parameterized.TestCase):
    @parameterized.parameters(
        ({"inputs": np.zeros((4, 3))}, r"\[time, batch, classes\].*\[4,3\]"),
        ({"sequence_length": 4}, r"sequence_length must be \[batch\]"),
        ({"sequence_length": [4]}, "1 lengths for a batch of 2"),
        ({"sequence_length": [4, -1]}, "length of item 1 is -1"),
        ({"sequence_length": [5, 4]}, "length of item 0 is 5.*4 frames"),
        ({"beam_width": 2, "top_paths": 3}, "top_paths is 3.*beam_width, 2"),
        ({"top_paths": 2**31}, "top_paths is 2147483648.*65536"),
        ({"beam_width": 0}, "beam_width"),
        ({"beam_width": 65_537}, "limit of 65536"),
        ({"blank_index": 3}, "blank index 3 is out of range for 3"),
        ({"blank_index": -4}, "blank index -4"),
        ({"label_selection_size": -1}, "label_selection_size"),
        ({"label_selection_margin": np.nan}, "label_selection_margin is NaN"),
        ({"inputs": np.zeros((4, 2, 0))}, "no classes"),
        ({"inputs": np.zeros((0, 2, 2**20 + 1))}, "limit of 1048576"),
    )
    def test_arguments(self, change, message):
        arguments = {"inputs": np.zeros((4, 2, 3)), "sequence_length": [4, 4], **change}
        with self.assertRaisesRegex(tf.errors.InvalidArgumentError, message):
            decode(**arguments)

    @parameterized.product(
        [
            {"where": 1, "value": np.nan, "cause": "class 1 is NaN"},
            {"where": -1, "value": np.inf, "cause": r"class \d+ is \+inf"},
            {"where": slice(None), "value": -np.inf, "cause": "every class is -inf"},
        ],
        classes=[3, 500],
        dtype=[np.float16, np.float32, np.float64],
    )
    def test_frames(self, where, value, cause, classes, dtype):
        inputs = np.zeros((80, 4, classes), dtype)
        inputs[70, 2:, where] = value
        with self.assertRaisesRegex(
            tf.errors.InvalidArgumentError, f"item 2, frame 70: {cause}"
        ):
            decode(inputs, [80] * 4, beam_width=2)


def best_path(inputs):
    lengths = tf.fill(tf.shape(inputs)[1:2], tf.shape(inputs)[0])
    return decode(inputs, lengths)[0][0].values


class HostTest(parameterized.TestCase):
    inputs = np.eye(4, dtype=np.float32)[[2, 3, 0, 0, 1], None] * 9

    def test_function_and_shapes(self):
        function = tf.function(
            lambda inputs, lengths: decode(inputs, lengths, top_paths=2)
        )
        traced = function.get_concrete_function(
            tf.TensorSpec(None), tf.TensorSpec([1], tf.int32)
        )
        decoded, scores = traced.structured_outputs
        self.assertEqual(scores.shape, [1, 2])
        self.assertEqual(decoded[1].indices.shape.as_list(), [None, 2])
        self.assertEqual(
            unpack(traced(self.inputs, tf.constant([5])))[0][0][0], (2, 0, 1)
        )
        with self.assertRaisesRegex(ValueError, "rank 3"):
            function.get_concrete_function(tf.TensorSpec([5, 4]), [5])

    def test_dataset(self):
        paths = tf.data.Dataset.from_tensors(self.inputs).repeat(6).map(best_path, 2)
        self.assertEqual([path.numpy().tolist() for path in paths], [[2, 0, 1]] * 6)

    def test_v1_session(self):
        with tf.Graph().as_default(), tf.compat.v1.Session() as session:
            inputs = tf.compat.v1.placeholder(tf.float32)
            path = session.run(best_path(inputs), {inputs: self.inputs})
        self.assertEqual(path.tolist(), [2, 0, 1])

    def test_not_differentiable(self):
        inputs = tf.Variable(self.inputs)
        with tf.GradientTape() as tape:
            _, scores = decode(inputs, [5])
        self.assertIsNone(tape.gradient(scores, inputs))

    def test_saved_model_in_a_new_process(self):
        model = tf.Module()
        model.best_path = tf.function(
            best_path, input_signature=[tf.TensorSpec([None, None, 4])]
        )
        with tempfile.TemporaryDirectory() as folder:
            tf.saved_model.save(model, folder)
            script = f"""
import tensorflow as tf, tensorflow_addons_like.tensorflow
print(tf.saved_model.load({folder!r}).best_path({self.inputs.tolist()}).numpy())
"""
            output = subprocess.check_output([sys.executable, "-c", script], text=True)
        self.assertEqual(output, "[2 0 1]\n")
