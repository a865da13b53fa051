"""CTCDecoder.feed. The table's finer rules are tested in the core, on a fake clock."""

import concurrent.futures
import copy
import pickle
import time

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_addons_like.tensorflow as tfal_tf
from tests.support import toy
from tools.hosts import soak

DECODER = toy.decoder()
LOGITS = toy.speak("the ?oat sails")
THE, BOAT = LOGITS[:8], LOGITS[8:16]


def text(output):
    return output.text.numpy().decode()


def noise(frames, seed):
    random = np.random.default_rng(seed)
    return 4 * random.standard_normal((frames, len(toy.LABELS)), np.float32)


@pytest.fixture
def module():
    return tfal_tf.CTCDecoder(DECODER)


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    path = tmp_path_factory.mktemp("export")
    module = tfal_tf.CTCDecoder(DECODER, max_streams=4)
    module.feed("open", THE)
    tf.saved_model.save(module, path)
    return path


@pytest.mark.filterwarnings("ignore:the language model lacks")
@pytest.mark.parametrize("flush_after", [None, 3])
@pytest.mark.parametrize("form", ["eager", "function", "top_k", "TopK"])
def test_each_chunk_gives_what_numpy_does(form, flush_after):
    module = tfal_tf.CTCDecoder(DECODER, top_k=form == "top_k", flush_after=flush_after)
    feed = tf.function(module.feed) if form == "function" else module.feed
    stream = DECODER.stream(flush_after=flush_after)
    logits = np.concatenate([LOGITS, LOGITS[[1] * 5], noise(30, 0), LOGITS])
    for chunk in np.split(logits, [0, 7, 14, 14, 21, 28, 35, 70]):
        partial = stream.feed(chunk)
        output = feed("id", DECODER.top_k(chunk) if form == "TopK" else chunk)
        assert text(output) == partial.text
        assert output.stable.numpy().decode() == partial.stable
        assert output.silent_frames == partial.silent_frames
    output = feed("id", logits[:0], True)
    assert text(output) == output.stable.numpy().decode() == stream.finish().text


@pytest.mark.filterwarnings("ignore:the language model lacks")
def test_a_thousand_streams_from_eight_threads(module):
    inputs = [noise(12, seed) for seed in range(1000)]
    whole = [DECODER.decode(logits).text for logits in inputs]
    specs = [[], tf.int32], [[None, None]], [[], tf.bool]
    feed = tf.function(
        lambda index, chunk, last: module.feed(index, chunk, last).text,
        input_signature=[tf.TensorSpec(*spec) for spec in specs],
    )

    def send(index, step):
        cuts = [0, index % 13, 12]
        chunk = inputs[index][cuts[step] : cuts[step + 1]]
        return feed(index, chunk, step == 1).numpy().decode()

    readings = []
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        for _ in range(3):
            for step in range(2):
                texts = list(pool.map(send, range(1000), [step] * 1000))
            assert texts == whole
            readings.append(soak.bytes_in_use())
    # One stream in a hundred that was not freed would be more.
    assert readings[-1] - readings[1] < 500e3, readings


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("id", BOAT * np.nan, True), "frame 8: class 0 is NaN"),
        (("id", BOAT[:, 1:]), "28 classes, but there are 29 labels"),
        (("id", BOAT[None]), r"\[time, classes\], but have shape \(1, 8, 29\)"),
        (("id", BOAT, [True]), "last must be a scalar"),
        ((["id"], BOAT), "stream_id must be a scalar"),
        (("id", BOAT, False, 0), 'offset is 0, but stream "id" has had 8 frames'),
    ],
)
def test_a_bad_chunk_leaves_the_stream_as_it_was(module, arguments, message):
    module.feed("id", THE)
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        module.feed(*arguments)
    assert text(module.feed("id", BOAT, True, 8)) == "the boat"


def test_bad_types_and_options(module):
    with pytest.raises(TypeError, match="stream_id must be a string or an integer"):
        module.feed(1.5, THE)
    with pytest.raises(TypeError, match="offset must be an integer"):
        module.feed(1, THE, offset=np.float32(0.5))
    with pytest.raises(ValueError, match="flush_after is 0"):
        tfal_tf.CTCDecoder(DECODER, flush_after=0)
    for option in ("max_streams", "stream_timeout"):
        with pytest.raises(tf.errors.InvalidArgumentError, match=f"{option} is 0"):
            tfal_tf.CTCDecoder(DECODER, **{option: 0})


def test_expiry():
    module = tfal_tf.CTCDecoder(DECODER, stream_timeout=0.01, max_streams=1)
    module.feed("id", THE)
    time.sleep(0.02)
    for last in (False, True, True):
        with pytest.raises(
            tf.errors.FailedPreconditionError, match=r"expired.*0\.01 s"
        ):
            module.feed("id", BOAT, last)
    assert text(module.feed("other", BOAT, True)) == "boat"
    assert text(module.feed("id", BOAT, True, offset=0)) == "boat"


def test_each_module_and_copy_has_its_own_streams():
    module = tfal_tf.CTCDecoder(DECODER, max_streams=1)
    module.feed("id", THE)
    for other in (copy.deepcopy(module), pickle.loads(pickle.dumps(module))):
        assert text(other.feed("id", BOAT)) == "boat"
        with pytest.raises(tf.errors.ResourceExhaustedError, match="max_streams"):
            other.feed("second", BOAT)
    assert text(tfal_tf.CTCDecoder(DECODER).feed("id", BOAT)) == "boat"
    assert text(module.feed("id", BOAT)) == "the boat"


def test_chunks_in_one_graph_keep_their_order(module):
    @tf.function
    def stream(logits):
        for begin in tf.range(0, 24, 4):
            module.feed(0, logits[begin : begin + 4], offset=begin)
        module.feed(0, logits[24:26])
        return module.feed(0, logits[26:], True)

    assert text(stream(LOGITS)) == text(stream(LOGITS)) == "the boat sails"


def test_in_a_session():
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        chunk = tf.compat.v1.placeholder(tf.float32)
        one, two = (tfal_tf.CTCDecoder(DECODER).feed(0, chunk) for _ in range(2))
        session.run(tf.compat.v1.tables_initializer())
        session.run(one.stable, {chunk: THE})
        assert session.run([one.text, two.text], {chunk: BOAT}) == [
            b"the boat",
            b"boat",
        ]


def test_a_loaded_module_takes_every_form_of_chunk(export):
    loaded = tf.saved_model.load(export)
    loaded.feed(7, THE[:2])
    loaded.feed("7", THE[2:4].astype(np.float16), False, 2)
    loaded.feed(tf.constant(7), DECODER.top_k(THE[4:6]), offset=np.int64(4))
    loaded.feed(np.int64(7), THE[6:], tf.constant(False), tf.constant(6))
    for wide in (2**32 + 7, np.int64(2**32 + 7), np.array(2**32 + 7)):
        assert text(loaded.feed(wide, BOAT, True)) == "boat"
    output = loaded.signatures["feed"](
        stream_id=tf.constant("7"),
        chunk=tf.constant(BOAT),
        last=tf.constant(True),
        offset=tf.constant(8, tf.int64),
    )
    assert output["text"] == output["stable"] == b"the boat"


def test_each_load_has_its_own_streams_and_the_limit(export):
    old, new = (tf.saved_model.load(export) for _ in range(2))
    for stream_id in ("open", 1, 2, 3):
        assert text(old.feed(stream_id, THE)) == "the"
    with pytest.raises(tf.errors.ResourceExhaustedError, match="4 streams are open"):
        old.feed(4, THE)
    with pytest.raises(tf.errors.FailedPreconditionError, match="another copy"):
        new.feed(1, BOAT, offset=8)


def test_two_modules_in_one_export(tmp_path):
    model = tf.Module()
    both = [tfal_tf.CTCDecoder(DECODER) for _ in range(2)]
    # Without the modules' own traces, it is quick to save.
    model.resources = [[module._resource, module._streams] for module in both]
    model.feed = tf.function(
        lambda chunk: [module.feed(0, chunk).text for module in both],
        input_signature=[tf.TensorSpec([None, None])],
    )
    tf.saved_model.save(model, tmp_path)
    loaded = tf.saved_model.load(tmp_path)
    loaded.feed(THE)
    assert [text.numpy() for text in loaded.feed(BOAT)] == [b"the boat"] * 2


def test_a_dropped_module_frees_its_streams(export):
    # Made first, since TensorFlow's allocator may keep a large tensor's memory.
    chunk = tf.constant(np.tile(LOGITS, (10_000, 1)))
    for make in (
        lambda: tfal_tf.CTCDecoder(DECODER),
        lambda: tf.saved_model.load(export),
    ):
        make().feed(0, THE)  # Fills TensorFlow's caches.
        start = soak.bytes_in_use()
        held = [make()]
        held[0].feed(0, THE)
        before = soak.bytes_in_use()
        held[0].feed(0, chunk)
        used = soak.bytes_in_use() - before
        held.clear()
        assert used > 2e6
        assert soak.bytes_in_use() - start < 0.3 * used
