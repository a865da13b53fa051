import concurrent.futures
import os
import time

import numpy as np
import pytest
import tensorflow as tf

tf.config.threading.set_intra_op_parallelism_threads(3)
ops = tf.load_op_library("tests/tf_op/_sample_ops.so")


def traced(function, dtype, *shapes):
    specs = [tf.TensorSpec(shape, dtype) for shape in shapes]
    graph = tf.function(function, autograph=False).get_concrete_function(*specs)
    return graph.structured_outputs


@pytest.mark.parametrize("shape", [(), (0, 3), (2, 3), (100_003,)])
@pytest.mark.parametrize(("dtype", "factor"), [("f4", 3), ("i8", 3), ("f2", 1)])
def test_each_type_has_its_kernel(shape, dtype, factor):
    x = np.random.default_rng(0).integers(99, size=shape).astype(dtype)
    np.testing.assert_array_equal(ops.sample_scale(x, factor=3), factor * x)


def test_a_type_without_a_kernel():
    with pytest.raises(tf.errors.NotFoundError, match="SampleScale"):
        ops.sample_scale(np.ones(1))


def test_lists_and_strings():
    long = b"\0\xff" * 99
    joined, first = ops.sample_join([[b"a", long, b""], [b"b", b"c", b""]])
    assert joined.numpy().tolist() == [b"ab", long + b"c", b""]
    assert first.numpy().tolist() == [b"a", long, b""]


def test_attributes():
    lists = [2**40, -1], [0.5], [True, False], [tf.string], ["", "b\0c"]
    text = ops.sample_attrs(-5, True, tf.int32, "é", *lists).numpy().decode()
    assert text == f"-5,1,3,é,{2**40},-1,1,1,0,7,,b\0c,"
    assert ops.sample_attrs(0, False, tf.int32, "", *[[]] * 5) == b"0,0,3,,"
    with pytest.raises(tf.errors.InvalidArgumentError, match="out of range"):
        ops.sample_attrs(2**31, False, tf.int32, "", *[[]] * 5)


def test_shape_functions():
    def join(*parts):
        return ops.sample_join(parts)

    for shape in (None, [], [2, None, 0]):
        assert traced(ops.sample_scale, tf.float32, shape).shape == shape
    joined, unset = traced(join, tf.string, None, [4], [None])
    assert (joined.shape, unset.shape.rank) == ([4], None)
    with pytest.raises(ValueError, match="must be equal, but are 4 and 5"):
        traced(join, tf.string, [4], [5])
    with pytest.raises(ValueError, match="must be rank 1 but is rank 2"):
        traced(join, tf.string, [4], [4, 1])


@pytest.mark.parametrize(
    ("how", "error", "message"),
    [
        (["x"], "InvalidArgument", r"how must be a scalar, but has shape \[1\]"),
        ("code", "NotFound", "no such thing"),
        ("memory", "ResourceExhausted", "out of memory"),
        ("range", "Internal", "past the end"),
        ("other", "Internal", "unknown exception"),
        ("type", "Internal", "TF_DataType 7 for one of 1"),
        ("axis", "InvalidArgument", "has no axis 0"),
        ("input", "Internal", "no input 1"),
        ("list", "InvalidArgument", "none"),
        ("output", "Internal", "no output 1"),
        ("forward", "Internal", "wrong type"),
        ("negative", "InvalidArgument", "no output can have shape"),
        ("huge", "InvalidArgument", "no output can have shape"),
        ("loop", "InvalidArgument", " 777 is bad"),
    ],
)
def test_an_exception_fails_the_op(how, error, message):
    with pytest.raises(getattr(tf.errors, f"{error}Error"), match=message):
        ops.sample_fail(how)


def test_a_constructor_may_throw():
    with pytest.raises(tf.errors.InvalidArgumentError, match="factor is negative"):
        ops.sample_scale(1.0, factor=-1)


def test_the_loop_has_the_configured_threads():
    assert ops.sample_threads() == tf.function(ops.sample_threads)() == 3
    dataset = tf.data.Dataset.range(1).map(lambda _: ops.sample_threads())
    assert list(dataset) == [3]
    for count in (1, 2, 5):
        config = tf.compat.v1.ConfigProto(intra_op_parallelism_threads=count)
        with tf.Graph().as_default(), tf.compat.v1.Session(config=config) as session:
            assert session.run(ops.sample_threads()) == count


def test_a_forked_child_starts_its_own_threads():
    assert ops.sample_threads(fork=True) == 3


def test_idle_threads_end():
    def threads():
        return len(os.listdir("/proc/self/task"))

    ops.sample_threads()
    most, deadline = threads(), time.monotonic() + 30
    while threads() > most - 2:
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert ops.sample_threads() == 3


def test_loops_from_many_threads():
    def is_right(size):
        x = np.arange(size)
        return (ops.sample_scale(x).numpy() == 2 * x).all()

    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        assert all(pool.map(is_right, range(0, 20_000, 10)))


def test_a_loop_in_a_constant_that_is_folded():
    @tf.function
    def folded():
        sizes = ops.sample_scale(tf.constant([1, 2], tf.int64))
        return tf.reshape(tf.range(8), sizes), sizes

    matrix, sizes = folded()
    assert matrix.shape == sizes.numpy().tolist() == [2, 4]
