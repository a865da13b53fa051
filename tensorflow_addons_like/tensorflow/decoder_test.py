"""CTCDecoder in TensorFlow's ways of running and saving.

tests/hosts checks its answers and its errors.
"""

import copy
import gc
import os
import pickle
import shutil
import subprocess
import sys
import tempfile

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_addons_like.tensorflow as tfal_tf
from tensorflow_addons_like import ctc
from tensorflow_addons_like.tensorflow import _resource
from tests.support import toy
from tools.hosts import soak

LOGITS, LENGTHS = toy.batch(["the ?oat", "a café"])
TEXTS = ["the boat", "a café"]
COAT = ["the coat", "a café"]


def texts(tensor):
    return [text.decode() for text in np.asarray(tensor).ravel()]


@pytest.fixture(scope="module")
def module():
    return tfal_tf.CTCDecoder(toy.decoder())


@pytest.fixture(scope="module")
def export(module, tmp_path_factory):
    path = tmp_path_factory.mktemp("export")
    tf.saved_model.save(module, path)
    return path


class TwoDecoders(tf.Module):
    """Saves only `serve`, and so is quick to save."""

    def __init__(self, first, second):
        self.resources = [first._resource, second._resource]
        self.serve = tf.function(
            lambda x: {"first": first(x).text, "second": second(x).text},
            input_signature=[tf.TensorSpec([None, None, None], name="emissions")],
        )


def run_in_session(path, output, **inputs):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        graph = tf.compat.v1.saved_model.load(session, ["serve"], str(path))
        signature = graph.signature_def["serving_default"]
        feeds = {signature.inputs[name].name: value for name, value in inputs.items()}
        return texts(session.run(signature.outputs[output].name, feeds))


def test_python_values_and_keywords(module):
    assert texts(module(LOGITS.tolist(), [6, 2]).text) == ["the", "a"]
    assert texts(module(emissions=LOGITS, hotwords={"coat"}).text) == COAT
    assert texts(module(tf.Variable(LOGITS), hotwords=tf.constant([])).text) == TEXTS
    assert texts(module(tf.cast(LOGITS, tf.bfloat16)).text) == TEXTS
    assert texts(module(LOGITS[:0], []).text) == []


def test_bad_arguments(module):
    with pytest.raises(TypeError, match=r"must be a ctc\.Decoder, not str"):
        tfal_tf.CTCDecoder("model.ctc")
    for hotwords in ("coat", {"coat": 2.0}, [1]):
        with pytest.raises(TypeError, match="hotwords must be a list of strings"):
            module(LOGITS, hotwords=hotwords)
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"has shape \(1, 1\)"):
        module(LOGITS, hotwords=[["coat"]])
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"\[batch, phrases\]"):
        module(LOGITS, item_hotwords=tf.constant(["coat", "is"]))
    with pytest.raises(tf.errors.InvalidArgumentError, match="limit of 65536"):
        tfal_tf.CTCDecoder(toy.decoder(), 2**40)(LOGITS)


def test_warnings_reach_the_log(module, capfd):
    with pytest.warns(UserWarning) as caught:
        mismatched = ctc.Decoder(["", " ", "港"], lm=toy.model())
    tfal_tf.CTCDecoder(mismatched)
    tf.function(module)(LOGITS, hotwords=tf.constant(["港"]))
    log = capfd.readouterr().err
    assert str(caught[0].message) in log
    assert "cannot spell 1 of the 1 hotwords" in log


def test_hotwords_that_are_not_utf8(module):
    with pytest.warns(UserWarning, match="cannot spell 1 of the 2 hotwords"):
        assert texts(module(LOGITS, hotwords=[b"\xff\xc3", b"coat"]).text) == COAT


def test_another_kind_of_handle():
    table = tf.lookup.experimental.MutableHashTable(
        tf.int64, tf.int64, 0, experimental_is_anonymous=True
    )
    for handle in (tf.Variable(0.0).handle, table.resource_handle):
        with pytest.raises(tf.errors.InvalidArgumentError):
            _resource.ops.ctc_decoder_decode(handle, LOGITS, [], [])


@pytest.mark.parametrize("batch", [None, 2])
@pytest.mark.parametrize("nbest", [None, 3])
def test_static_shapes(batch, nbest):
    function = tf.function(tfal_tf.CTCDecoder(toy.decoder(), nbest))
    graph = function.get_concrete_function(tf.TensorSpec([batch, None, None]))
    text, score, *ragged = graph.structured_outputs
    shape = [batch, nbest] if nbest else [batch]
    assert text.shape.as_list() == score.shape.as_list() == shape
    assert [field.shape.as_list() for field in ragged] == [[*shape, None]] * 5


def test_a_wrong_rank_is_refused_while_tracing(module):
    with pytest.raises(ValueError, match=r"but has shape \(None, 29\)"):
        tf.function(module).get_concrete_function(tf.TensorSpec([None, 29]))


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("lengths", [[6, 2]], r"lengths must be \[batch\], but has shape \(1, 2\)"),
        ("hotwords", "coat", r"must be a list of strings, but has shape \(\)"),
        ("item_hotwords", ["a"], r"be \[batch, phrases\], but has shape \(1,\)"),
    ],
)
def test_tracing_refuses_a_list_in_the_kernels_words(module, name, value, message):
    arguments = {name: tf.constant(value)}
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        module(LOGITS, **arguments)
    with pytest.raises(ValueError, match=message):
        tf.function(module).get_concrete_function(LOGITS, **arguments)


def test_a_loaded_function_keeps_its_static_shapes(module, tmp_path):
    tf.saved_model.save(TwoDecoders(module, module), tmp_path)
    outer = tf.function(tf.saved_model.load(tmp_path).serve.__call__, autograph=False)
    graph = outer.get_concrete_function(tf.TensorSpec([None, None, None]))
    assert graph.structured_outputs["first"].shape.as_list() == [None]


def test_parallel_dataset(module):
    dataset = tf.data.Dataset.from_tensor_slices((LOGITS, LENGTHS)).repeat(20).batch(3)
    outputs = list(dataset.map(module, num_parallel_calls=4))
    assert texts(tf.concat([output.text for output in outputs], 0)) == TEXTS * 20
    assert outputs[0].word_start.to_list() == [[0, 8], [0, 4], [0, 8]]


def test_after_xla(module):
    model = tf.function(tf.nn.log_softmax, jit_compile=True)
    assert texts(tf.function(lambda x: module(model(x)).text)(LOGITS)) == TEXTS


def test_beside_a_gradient(module):
    scale = tf.Variable(1.0)

    @tf.function
    def step():
        with tf.GradientTape() as tape:
            logits = scale * LOGITS
            loss, text = tf.reduce_max(-logits), module(logits).text
        return tape.gradient(loss, scale), text

    gradient, text = step()
    assert (round(float(gradient)), texts(text)) == (12, TEXTS)


def test_made_inside_a_function():
    decoder = toy.decoder(beam_width=5)
    function = tf.function(lambda x: tfal_tf.CTCDecoder(decoder)(x).text)
    function(LOGITS)
    gc.collect()
    assert texts(function(LOGITS)) == TEXTS


def test_made_inside_a_graph():
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        text = tfal_tf.CTCDecoder(toy.decoder())(LOGITS).text
        with pytest.raises(tf.errors.FailedPreconditionError, match="not loaded"):
            session.run(text)
        for _ in range(2):
            session.run(tf.compat.v1.tables_initializer())
            assert texts(session.run(text)) == TEXTS


def test_copies():
    module = tfal_tf.CTCDecoder(toy.decoder(hotwords=["coat"], beam_width=6))
    assert texts(copy.deepcopy(module)(LOGITS).text) == COAT
    pickled = pickle.dumps(module)
    del module
    gc.collect()
    assert texts(pickle.loads(pickled)(LOGITS).text) == COAT


def test_a_loaded_module_takes_every_form_of_call(export):
    loaded = tf.saved_model.load(export)
    assert texts(loaded(LOGITS).text) == TEXTS
    assert texts(loaded(LOGITS.astype(np.float16), LENGTHS).text) == TEXTS
    assert texts(loaded(LOGITS, lengths=np.array([6, 2])).text) == ["the", "a"]
    assert texts(loaded(LOGITS, [6, 2]).text) == ["the", "a"]
    assert texts(loaded(LOGITS, hotwords=["coat"]).text) == COAT
    assert texts(loaded(LOGITS, LENGTHS, tf.constant(["coat"])).text) == COAT
    for lists in tf.ragged.constant([["is", "coat"], []]), [["coat"], [""]]:
        assert texts(loaded(LOGITS, item_hotwords=lists).text) == COAT
        assert texts(loaded(LOGITS, item_hotwords=lists[::-1]).text) == TEXTS
    assert loaded(LOGITS).word_end.to_list() == [[5, 15], [1, 11]]


def test_a_moved_export_in_a_new_process(export, tmp_path):
    shutil.copytree(export, tmp_path / "moved")
    np.save(tmp_path / "logits.npy", LOGITS)
    script = """
import numpy as np, tensorflow as tf, tensorflow_addons_like as tfal
tf.load_op_library(tfal.library_path("ctc_ops"))
logits = np.load("logits.npy")
print(tf.saved_model.load("moved")(logits).text[0].numpy().decode())
with tf.Graph().as_default(), tf.compat.v1.Session() as session:
    graph = tf.compat.v1.saved_model.load(session, ["serve"], "moved")
    s = graph.signature_def["serving_default"]
    feeds = {s.inputs["emissions"].name: logits, s.inputs["lengths"].name: [6, 2]}
    print(session.run(s.outputs["text"].name, feeds)[0].decode())
"""
    hidden = export.rename(export.with_name("hidden"))
    try:
        output = subprocess.check_output(
            [sys.executable, "-c", script], cwd=tmp_path, text=True
        )
    finally:
        hidden.rename(export)
    assert output.splitlines() == ["the boat", "the"]


def test_two_decoders_loaded_twice_and_saved_again(module, tmp_path):
    other = tfal_tf.CTCDecoder(toy.decoder(hotwords=["coat"]))
    tf.saved_model.save(TwoDecoders(module, other), tmp_path / "one")
    kept, dropped = (tf.saved_model.load(tmp_path / "one") for _ in range(2))
    tf.saved_model.save(kept, tmp_path / "two", signatures=kept.signatures)
    del dropped, other
    gc.collect()
    shutil.rmtree(tmp_path / "one")
    for model in (kept, tf.saved_model.load(tmp_path / "two")):
        output = model.serve(LOGITS)
        assert (texts(output["first"]), texts(output["second"])) == (TEXTS, COAT)
    assert run_in_session(tmp_path / "two", "second", emissions=LOGITS) == COAT


def test_a_loaded_module_is_saved_again(export, tmp_path):
    loaded = tf.saved_model.load(export)
    tf.saved_model.save(loaded, tmp_path)
    again = tf.saved_model.load(tmp_path)
    assert texts(again(LOGITS, hotwords=["coat"]).text) == COAT
    assert texts(again.feed("caller", LOGITS[0], True).text) == TEXTS[:1]
    assert run_in_session(tmp_path, "text", emissions=LOGITS, lengths=LENGTHS) == TEXTS


def test_temporary_files(tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    module = tfal_tf.CTCDecoder(toy.decoder(beam_width=7))
    assert not list(scratch.rglob("*.ctc"))
    for name in ("first", "after_cleaning"):
        tf.saved_model.save(TwoDecoders(module, module), tmp_path / name)
        assert run_in_session(tmp_path / name, "first", emissions=LOGITS) == TEXTS
        (asset,) = scratch.rglob("*.ctc")
        if name == "first":
            shutil.rmtree(asset.parent)
    del module
    gc.collect()
    assert not list(scratch.rglob("*.ctc"))


def test_the_asset_is_a_decoder_file_and_is_checked(module, tmp_path):
    tf.saved_model.save(TwoDecoders(module, module), tmp_path)
    loaded = tf.saved_model.load(tmp_path)
    (asset,) = (tmp_path / "assets").iterdir()
    assert ctc.Decoder.load(asset).labels == toy.LABELS
    for size, cause in [(100, "cut short"), (0, "empty")]:
        os.truncate(asset, size)
        with pytest.raises(tf.errors.DataLossError, match=cause):
            tf.saved_model.load(tmp_path)
    asset.unlink()
    with pytest.raises(FileNotFoundError, match=asset.name):
        tf.saved_model.load(tmp_path)
    assert texts(loaded.serve(LOGITS)["first"]) == TEXTS


def test_a_dropped_decoder_frees_its_memory(tmp_path):
    def large():
        words = [f"{i:x}".translate({48 + d: 103 + d for d in range(10)}) for i in ids]
        return tfal_tf.CTCDecoder(toy.decoder(hotwords=words))

    def used(module):
        assert tf.function(lambda x: module(x).text)(LOGITS).shape == [2]
        return module

    ids = range(100_000)
    tf.saved_model.save(TwoDecoders(*[large()] * 2), tmp_path)
    makers = [lambda: used(large()), lambda: tf.saved_model.load(tmp_path)]
    for make in makers:
        before = soak.bytes_in_use()
        held = [make()]
        one = soak.bytes_in_use() - before
        held.append(make())
        assert one > 5e6
        assert soak.bytes_in_use() - before < 1.3 * one
        held.clear()
        assert soak.bytes_in_use() - before < 0.3 * one
