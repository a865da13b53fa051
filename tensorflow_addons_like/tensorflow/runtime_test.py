"""What the portable library does in its own way. Bazel runs this on both builds.

It relies on three things that TensorFlow does not document:

1. A tensor over a handle's memory may have our deallocator.
2. The address of the default container's name tells sessions apart.
3. Constant folding, which has no configuration, runs under the step ids 0 and -1.
"""

import gc

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_addons_like.tensorflow as tfal_tf
from tensorflow_addons_like import _loader, library_path
from tensorflow_addons_like.tensorflow._resource import ops
from tests.support import toy
from tools.hosts import soak

IS_PORTABLE = _loader.is_portable(_loader.built_for(library_path("ctc_ops"))[1])
LOGITS = toy.speak("the ?oat")
THE, OAT = LOGITS[:8], LOGITS[8:]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("decoders")
    toy.decoder().save(folder / "boat")
    toy.decoder(hotwords=["coat"]).save(folder / "coat")
    return {name: str(folder / name) for name in ("boat", "coat")}


def decode(handle):
    return ops.ctc_decoder_decode(handle, LOGITS[None], [], []).text[0]


def loaded(path):
    handle = ops.ctc_decoder_handle()
    ops.ctc_decoder_load(handle, path)
    return handle


def test_a_name_is_shared_in_a_session_and_not_between_two(files):
    with tf.Graph().as_default() as graph:
        path, chunk = map(tf.compat.v1.placeholder, (tf.string, tf.float32))
        first, second = (ops.ctc_decoder_handle(shared_name="x") for _ in range(2))
        streams = ops.ctc_streams_handle(1, 99.0, shared_name="x")
        load, text = ops.ctc_decoder_load(first, path), decode(second)
        feed = ops.ctc_decoder_feed(first, streams, "id", chunk, False, -1, []).text
    # A later session may have the address of one that is gone.
    for _ in range(3):
        one, two = (tf.compat.v1.Session(graph=graph) for _ in range(2))
        with one, two:
            one.run(load, {path: files["boat"]})
            with pytest.raises(tf.errors.FailedPreconditionError, match="not loaded"):
                two.run(text)
            two.run(load, {path: files["coat"]})
            assert [one.run(text), two.run(text)] == [b"the boat", b"the coat"]
            one.run(feed, {chunk: THE})
            assert two.run(feed, {chunk: OAT}) == b"coat"
            assert one.run(feed, {chunk: OAT}) == b"the boat"


def test_any_copy_of_a_handle_keeps_the_decoder(files):
    handle = loaded(files["coat"])
    dataset = tf.data.Dataset.range(2).map(lambda _, handle=handle: decode(handle))
    texts = iter(dataset)
    del handle, dataset
    copies = [
        tf.identity(loaded(files["coat"])),
        tf.function(lambda handle: handle)(loaded(files["coat"])),
        tf.function(lambda: loaded(files["coat"]))(),
    ]
    gc.collect()
    assert [*texts, *map(decode, copies)] == [b"the coat"] * 5


def test_a_handle_of_the_other_kind():
    with pytest.raises(tf.errors.InvalidArgumentError, match="not that of a CTC"):
        decode(ops.ctc_streams_handle(1, 1.0))


def test_handles_that_are_dropped_leave_nothing(files):
    # TensorFlow 2.16 leaks whenever it makes a tensor of a Python value.
    path, *chunk = map(tf.constant, (files["boat"], "id", THE, False, np.int64(-1)))

    def used_after(count):
        for _ in range(count):
            streams = ops.ctc_streams_handle(1, 99.0)
            ops.ctc_decoder_feed(loaded(path), streams, *chunk, [])
        return soak.bytes_in_use()

    before = used_after(100)
    assert used_after(2000) - before < 100e3


def test_a_closed_session_frees_its_streams(files):
    with tf.Graph().as_default() as graph:
        handle = ops.ctc_decoder_handle(shared_name="x")
        streams = ops.ctc_streams_handle(1, 99.0, shared_name="x")
        chunk = tf.compat.v1.placeholder(tf.float32)
        with tf.control_dependencies([ops.ctc_decoder_load(handle, files["boat"])]):
            feed = ops.ctc_decoder_feed(handle, streams, "id", chunk, False, -1, [])
    long = np.tile(LOGITS, (1000, 1))
    session = tf.compat.v1.Session(graph=graph)
    session.run(feed.silent_frames, {chunk: long})
    before = soak.bytes_in_use()
    for _ in range(20):
        session.run(feed.silent_frames, {chunk: long})
    used = soak.bytes_in_use() - before
    session.close()
    del session
    assert used > 2e6
    assert soak.bytes_in_use() - before < 0.3 * used


def test_an_asset_on_another_file_system(files):
    tf.io.gfile.copy(files["coat"], "ram://assets/coat")
    for path in ("ram://assets/coat", f"file://{files['coat']}"):
        assert decode(loaded(path)) == b"the coat"
        assert decode(tf.function(loaded)(path)) == b"the coat"
    for path in ("ram://assets/none", f"{files['coat']}.none"):
        with pytest.raises(tf.errors.NotFoundError):
            loaded(path)
    with pytest.raises(tf.errors.UnimplementedError, match="scheme"):
        loaded("none://assets/coat")


def test_the_drop_in_op_on_constants_that_are_folded():
    logits = np.random.default_rng(0).normal(size=(9, 4, 5)).astype(np.float32)

    def scores():
        return tfal_tf.ctc_beam_search_decoder(logits, [9] * 4)[1]

    np.testing.assert_array_equal(tf.function(scores)(), scores())


@pytest.mark.skipif(IS_PORTABLE, reason="the C interface cannot cancel")
def test_a_step_is_cancelled():
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        # Uncancelled, this takes hours.
        logits = tf.random.normal([1_000_000, 1, 9])
        _, scores = tfal_tf.ctc_beam_search_decoder(logits, [1_000_000], 65_536)
        with pytest.raises(tf.errors.DeadlineExceededError):
            session.run(scores, options=tf.compat.v1.RunOptions(timeout_in_ms=500))


@pytest.mark.skipif(not IS_PORTABLE, reason="a build from source has the op")
def test_my_add_says_how_to_get_it():
    for my_add in (tfal_tf.my_add, tfal_tf.raw_ops.my_add):
        with pytest.raises(ImportError, match=r"wheel has no my_add.*pip install"):
            my_add([1], [2])
