import copy
import gc
import pickle
import re
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf

import tensorflow_addons_like.tensorflow as tfal_tf
from tests.support import toy

LOGITS, LENGTHS = toy.batch(["the ?oat", "a café", "is"])
TEXTS = ["the boat", "a café", "is"]
COAT = ["the coat", "a café", "is"]


def texts(tensor):
    return [text.decode() for text in np.asarray(tensor).ravel()]


def layer(nbest=None, **options):
    return tfal_tf.CTCDecoderLayer(toy.decoder(**options), nbest)


def emissions():
    return keras.Input((None, len(toy.LABELS)), name="emissions")


def functional(decode, structure=tfal_tf.CTCDecoderOutput._asdict):
    inputs = [emissions(), keras.Input((), dtype="int32", name="lengths")]
    output = decode(keras.layers.Identity()(inputs[0]), inputs[1])
    return keras.Model(inputs, structure(output))


def forget_models():
    """So that a load finds no live decoder to share."""
    keras.backend.clear_session()
    gc.collect()


def test_direct_calls():
    decode = layer()
    assert texts(decode(LOGITS).text) == TEXTS
    assert texts(decode(LOGITS, [6, 2, 0]).text) == ["the", "a", ""]
    assert texts(decode(tf.constant(LOGITS), LENGTHS, ["coat"]).text) == COAT
    assert texts(decode(LOGITS, hotwords=tf.constant(["coat"])).text) == COAT
    lists = [["coat"], None, []]
    assert texts(decode(LOGITS, item_hotwords=lists).text) == [COAT[0], *TEXTS[1:]]


@pytest.mark.parametrize("nbest", [None, 2])
def test_predict(nbest):
    decode = layer(nbest)
    model, expected = functional(decode, lambda output: output), decode(LOGITS, LENGTHS)
    for symbolic, real in zip(model.outputs, expected, strict=True):
        assert symbolic.dtype == real.dtype.name
        assert symbolic.shape[1:] == tuple(real.shape[1:])
    output = model.predict([LOGITS, LENGTHS], batch_size=2, verbose=0)
    assert texts(output.text) == texts(expected.text)
    assert output.words.to_list() == expected.words.to_list()


def test_keras_file_twice_then_export(tmp_path):
    functional(layer(hotwords=["coat"])).save(tmp_path / "one.keras")
    forget_models()
    keras.saving.load_model(tmp_path / "one.keras").save(tmp_path / "two.keras")
    (tmp_path / "one.keras").unlink()
    forget_models()
    model = keras.saving.load_model(tmp_path / "two.keras")
    (tmp_path / "two.keras").unlink()
    assert texts(model([LOGITS, LENGTHS])["text"]) == COAT
    model.export(tmp_path / "export", verbose=False)
    del model
    forget_models()
    loaded = tf.saved_model.load((tmp_path / "export").rename(tmp_path / "moved"))
    assert texts(loaded.serve([LOGITS, LENGTHS])["text"]) == COAT
    output = loaded.signatures["serving_default"](emissions=LOGITS, lengths=LENGTHS)
    assert texts(output["text"]) == COAT


def test_the_whole_tuple_as_a_models_output(tmp_path):
    model = functional(layer(2), lambda output: output)
    model.export(tmp_path / "export", verbose=False)
    output = tf.saved_model.load(tmp_path / "export").serve([LOGITS, LENGTHS])
    assert output.words[0, :].to_list() == [[b"the", b"boat"], [b"the", b"coat"]]
    model.save(tmp_path / "m.keras")
    fields = keras.saving.load_model(tmp_path / "m.keras")([LOGITS, LENGTHS])
    assert tfal_tf.CTCDecoderOutput(*fields).words.to_list() == output.words.to_list()


def test_two_layers_and_hotwords_as_an_input(tmp_path):
    inputs = [emissions(), keras.Input((), dtype="string", name="hotwords")]
    outputs = {
        "plain": layer()(inputs[0]).text,
        "biased": layer(beam_width=9)(inputs[0], hotwords=inputs[1]).text,
        "fixed": layer(hotwords=["coat"])(inputs[0]).text,
    }
    keras.Model(inputs, outputs).save(tmp_path / "m.keras")
    del inputs, outputs
    forget_models()
    model = keras.saving.load_model(tmp_path / "m.keras")
    output = model([tf.constant(LOGITS), tf.constant(["coat"])])
    assert {name: texts(text) for name, text in output.items()} == {
        "plain": TEXTS,
        "biased": COAT,
        "fixed": COAT,
    }


@keras.saving.register_keras_serializable()
class Recogniser(keras.Model):
    def __init__(self, decode, **kwargs):
        super().__init__(**kwargs)
        self.decode = decode
        self.scale = keras.layers.Rescaling(2.0)

    def call(self, x):
        return self.decode(self.scale(x)).text

    def get_config(self):
        return {"decode": keras.layers.serialize(self.decode)}

    @classmethod
    def from_config(cls, config):
        return cls(keras.layers.deserialize(config["decode"]))


def test_subclassed_model(tmp_path):
    model = Recogniser(layer(beam_width=10))
    model(LOGITS)
    model.save(tmp_path / "m.keras")
    del model
    forget_models()
    assert texts(keras.saving.load_model(tmp_path / "m.keras")(LOGITS)) == TEXTS


def test_copies():
    model = functional(layer(beam_width=11))
    for other in (keras.models.clone_model(model), copy.deepcopy(model)):
        assert texts(other([LOGITS, LENGTHS])["text"]) == TEXTS
    pickled = pickle.dumps(model)
    del model, other
    forget_models()
    assert texts(pickle.loads(pickled)([LOGITS, LENGTHS])["text"]) == TEXTS


def test_a_config_alone_says_what_is_missing():
    config = layer(beam_width=12).get_config()
    forget_models()
    with pytest.raises(tf.errors.FailedPreconditionError, match=r"\.keras file"):
        tfal_tf.CTCDecoderLayer.from_config(config)(LOGITS)


@pytest.mark.parametrize("policy", ["mixed_float16", "mixed_bfloat16"])
def test_mixed_precision_rounds_nothing(policy):
    decode = tfal_tf.CTCDecoderLayer(toy.decoder(), dtype=policy)
    logits = LOGITS + 5000
    np.testing.assert_array_equal(decode(logits).score, layer()(logits).score)
    model = keras.Sequential([emissions(), keras.layers.Rescaling(1, dtype=policy)])
    assert texts(decode(model(LOGITS)).text) == TEXTS


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("hotwords", [None, ["coat"]])
def test_a_mask_gives_the_lengths(hotwords):
    inputs = emissions()
    masked = keras.layers.Masking(0)(inputs)
    model = keras.Model(inputs, layer()(masked, hotwords=hotwords))
    logits = LOGITS * (np.arange(16) < LENGTHS[:, None])[:, :, None]
    assert texts(model.predict(logits, verbose=0).text) == (COAT if hotwords else TEXTS)
    with pytest.raises(tf.errors.InvalidArgumentError, match="pad at the end"):
        model(logits[:, ::-1].copy())


def test_a_mask_beside_another_tensor():
    logits = LOGITS * (np.arange(16) < LENGTHS[:, None])[:, :, None]
    masked = keras.layers.Masking(0)(logits)
    assert texts(layer()(masked, hotwords=tf.constant(["coat"])).text) == COAT


def test_sequential(tmp_path):
    keras.Sequential([emissions(), layer(beam_width=13)]).save(tmp_path / "m.keras")
    forget_models()
    assert texts(keras.saving.load_model(tmp_path / "m.keras")(LOGITS).text) == TEXTS


def test_no_private_module_of_keras_is_imported():
    sources = [x.read_text() for x in Path(tfal_tf.__file__).parent.glob("_*.py")]
    imports = re.findall(r"^ *(?:from|import) keras\b.*", "\n".join(sources), re.M)
    assert set(imports) == {"import keras"}


def test_only_the_h5_format_warns(tmp_path, recwarn):
    inputs = emissions()
    model = keras.Model(inputs, layer()(inputs).text)
    model.save(tmp_path / "m.keras")
    model.to_json()
    keras.models.clone_model(model)
    assert not [one for one in recwarn if ".keras" in str(one.message)]
    with pytest.warns(UserWarning, match=r"cannot hold the decoder.*\.keras"):
        model.save(tmp_path / "m.h5")


def test_a_list_of_hotwords_is_read_aloud_after_loading_and_in_a_graph(tmp_path):
    inputs = emissions()
    output = layer(language="en")(inputs, hotwords=["2"]).text
    keras.Model(inputs, output).save(tmp_path / "m.keras")
    del inputs, output
    forget_models()
    model = keras.saving.load_model(tmp_path / "m.keras")
    logits, _ = toy.batch(["two boats"])
    assert texts(model(logits)) == texts(tf.function(model)(logits)) == ["2 boats"]
