"""Models as exporters write them. tests/hosts holds the op to NumPy's answers."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from tensorflow_addons_like import ctc
from tensorflow_addons_like.onnx import append_decoder
from tests.support import onnx_models, toy

DECODER = toy.decoder()
TEXTS = ["the boat", "a café", "is"]
LOGITS, LENGTHS = toy.batch(["the ?oat", "a café", "is"])
CLASSES = len(toy.LABELS)
BATCH = ("float32", ["batch", "time", CLASSES])


def network(opset=13, **outputs):
    """Each output is the input `NAME_in`."""
    model = onnx_models.of_inputs(**{f"{n}_in": kind for n, kind in outputs.items()})
    model.opset_import[0].version = opset
    for name, kind in outputs.items():
        model.graph.node.append(helper.make_node("Identity", [f"{name}_in"], [name]))
        model.graph.output.append(onnx_models.value(name, kind))
    return model


def parse(graph, opset=13):
    header = f'<ir_version: 8, opset_import: ["": {opset}]>'
    return onnx.parser.parse_model(f"{header} network {graph}")


def run(model, **feed):
    onnx.checker.check_model(model, full_check=True)
    session = onnx_models.session(model)
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(None, feed), strict=True))


def texts(model, **feed):
    return run(model, **feed)["text"].tolist()


def test_results_follow_the_models_outputs_and_the_model_is_left_alone():
    model = network(logits=BATCH)
    before = model.SerializeToString()
    output = run(append_decoder(model, DECODER), logits_in=LOGITS)
    assert model.SerializeToString() == before
    assert {name: (str(a.dtype), a.shape) for name, a in output.items()} == {
        "logits": ("float32", LOGITS.shape),
        "text": ("object", (3,)),
        "score": ("float32", (3,)),
        "labels": ("int32", (3, 8)),
        "words": ("object", (3, 2)),
        "word_start": ("int32", (3, 2)),
        "word_end": ("int32", (3, 2)),
        "word_confidence": ("float32", (3, 2)),
        "label_count": ("int32", (3,)),
        "word_count": ("int32", (3,)),
    }
    assert list(output)[:2] == ["logits", "text"]
    assert output["text"].tolist() == TEXTS


def test_takes_the_output_with_as_many_classes_as_labels():
    model = network(hidden=("float32", ["batch", "time", 3]), logits=BATCH)
    feed = {"hidden_in": LOGITS[..., :3], "logits_in": LOGITS}
    assert texts(append_decoder(model, DECODER), **feed) == TEXTS


def test_two_heads_need_a_name():
    model = network(one=BATCH, two=BATCH)
    with pytest.raises(ValueError, match=r"emissions=.*'two' \(float32 \[batch, time"):
        append_decoder(model, DECODER)
    model = append_decoder(model, DECODER, emissions="two")
    assert texts(model, one_in=LOGITS[::-1], two_in=LOGITS) == TEXTS


def test_an_inner_value_of_a_model_that_ends_in_argmax():
    model = parse("""(float[b, t, c] x) => (int64[b, t] best) {
        logits = Identity(x)
        best = ArgMax<axis = 2, keepdims = 0>(logits)
    }""")
    with pytest.raises(ValueError, match="emissions="):
        append_decoder(model, DECODER)
    assert texts(append_decoder(model, DECODER, emissions="logits"), x=LOGITS) == TEXTS


@pytest.mark.parametrize("dtype", ["int32", "int64"])
@pytest.mark.parametrize("name", ["encoded_lengths", "log_probs_len", "out_lens"])
def test_a_lengths_output_is_used(name, dtype):
    model = network(logits=BATCH, **{name: (dtype, ["batch"])})
    feed = {"logits_in": LOGITS, f"{name}_in": np.array([6, 2, 0], dtype)}
    assert texts(append_decoder(model, DECODER), **feed) == ["the", "a", ""]
    assert texts(append_decoder(model, DECODER, lengths=False), **feed) == TEXTS


def test_integers_that_may_be_lengths_need_a_name():
    model = network(logits=BATCH, out_1=("int32", ["batch"]))
    with pytest.raises(ValueError, match=r"'out_1'.*lengths=False"):
        append_decoder(model, DECODER)
    model = append_decoder(model, DECODER, lengths="out_1")
    assert texts(model, logits_in=LOGITS, out_1_in=LENGTHS // 8)[0] == "t"


def test_lengths_of_the_wrong_type_are_not_passed_over():
    with pytest.raises(ValueError, match=r"'wav_lens' \(float32"):
        append_decoder(network(logits=BATCH, wav_lens=("float32", [None])), DECODER)


@pytest.mark.parametrize("opset", [7, 12, 13, 19])
@pytest.mark.parametrize(
    ("shape", "axes"),
    [
        (["T", "N", CLASSES], "tbc"),
        (["d0", "batch_size", CLASSES], "tbc"),
        (["sequence", None, CLASSES], "tbc"),
        ([16, 1, CLASSES], "tbc"),
        ([1, 16, CLASSES], "btc"),
        (["N", 16, CLASSES], "btc"),
        (["batch", CLASSES, "time"], "bct"),
        (["time", CLASSES], "tc"),
        ([CLASSES, None], "ct"),
    ],
)
def test_axes_are_read_from_the_shape(shape, axes, opset):
    model = append_decoder(network(opset, logits=("float32", shape)), DECODER)
    assert texts(model, logits_in=np.einsum(f"btc->{axes}", LOGITS[:1])) == TEXTS[:1]


def test_the_batch_axis_is_the_one_that_the_input_starts_with():
    model = parse("""(float[d0, d1, 29] x) => (float[d1, d0, 29] y) {
        y = Transpose<perm = [1, 0, 2]>(x)
    }""")
    assert texts(append_decoder(model, DECODER), x=LOGITS) == TEXTS


@pytest.mark.parametrize(
    "shape", [[None] * 3, [10, None, CLASSES], ["s0", "s1", CLASSES], None]
)
def test_a_sequence_without_telling_names_needs_axes(shape):
    with pytest.raises(ValueError, match=r"'logits'.*axes='tbc'"):
        append_decoder(network(logits=("float32", shape)), DECODER)


def reader_of_images(order, declared):
    return parse(f"""(float[?, 1, ?, 29] x) => (float[{declared}, 29] y)
    <int64[1] channel = {{1}}> {{
        columns = Squeeze(x, channel)
        y = Transpose<perm = {order}>(columns)
    }}""")


@pytest.mark.parametrize("declared", ["?, ?", "unk__1, unk__2", "16, ?"])
def test_a_time_major_reader_without_telling_names_needs_axes(declared):
    model = reader_of_images([1, 0, 2], declared)
    with pytest.raises(ValueError, match="axes="):
        append_decoder(model, DECODER)
    assert texts(append_decoder(model, DECODER, axes="tbc"), x=LOGITS[:, None]) == TEXTS


@pytest.mark.parametrize("declared", ["?, ?", "unk__1, unk__2", "?, 16"])
def test_a_batch_of_images_is_followed_through_the_graph(declared):
    model = append_decoder(reader_of_images([0, 1, 2], declared), DECODER)
    assert texts(model, x=LOGITS[:, None]) == TEXTS


def test_the_batch_is_followed_through_computed_shapes_as_paddle_writes_them():
    graph = """(float[d0, 1, d1, 29] x) => (float[d2, d3, 29] y)
    <int64[1] zero = {0}, int64[1] one = {1}, int64[2] rest = {-1, 29}> {
        sizes = Shape(x)
        first = Slice(sizes, zero, one)
        wanted = Concat<axis = 0>(first, rest)
        y = Reshape(x, wanted)
    }"""
    assert texts(append_decoder(parse(graph, 12), DECODER), x=LOGITS[:, None]) == TEXTS


def test_an_inner_values_shape_is_inferred():
    model = parse("""(float[b, t, 29] x) => (int64[t, b] best) {
        logits = Transpose<perm = [1, 0, 2]>(x)
        best = ArgMax<axis = 2, keepdims = 0>(logits)
    }""")
    assert texts(append_decoder(model, DECODER, emissions="logits"), x=LOGITS) == TEXTS


def test_axes_can_be_given():
    model = network(logits=("float32", [None] * 3))
    model = append_decoder(model, DECODER, axes="ctb")
    assert texts(model, logits_in=LOGITS.T) == TEXTS


@pytest.mark.parametrize("kind", ["FLOAT16", "BFLOAT16", "DOUBLE"])
@pytest.mark.parametrize("ending", ["Identity", "Softmax", "LogSoftmax"])
def test_types_and_probabilities(kind, ending):
    model = parse(f"""(float[b, t, 29] x) => ({kind.lower()}[b, t, 29] y) {{
        scores = {ending}(x)
        y = Cast<to = {getattr(TensorProto, kind)}>(scores)
    }}""")
    session = onnx_models.session(append_decoder(model, DECODER))
    assert session.run(["text"], {"x": LOGITS})[0].tolist() == TEXTS


def test_inner_names_give_way_even_inside_a_branch():
    model = parse("""(float[b, t, 29] x) => (float[b, t, 29] y) <bool words = {1}> {
        score = Neg(x)
        labels = If(words) <
            then_branch = yes () => (float[b, t, 29] text) { text = Neg(score) },
            else_branch = no () => (float[b, t, 29] out) { out = Identity(score) }
        >
        y = Identity(labels)
    }""")
    output = run(append_decoder(model, DECODER, emissions="labels"), x=LOGITS)
    assert output["text"].tolist() == TEXTS
    assert np.array_equal(output["y"], LOGITS)


def test_an_output_keeps_its_name_and_a_prefix_avoids_it():
    model = network(score=BATCH)
    with pytest.raises(ValueError, match=r"named 'score'.*prefix="):
        append_decoder(model, DECODER)
    model = append_decoder(model, DECODER, prefix="ctc_", lengths=True)
    model = append_decoder(model, ctc.Decoder(toy.LABELS), 2, prefix="plain_")
    output = run(model, score_in=LOGITS, ctc_lengths=LENGTHS)
    assert output["ctc_text"].tolist() == TEXTS
    assert output["plain_text"][0].tolist() == ["the coat", "the boat"]


def test_a_model_of_ir_version_3():
    model = network(7, logits=BATCH)
    model.ir_version = 3
    assert texts(append_decoder(model, DECODER), logits_in=LOGITS) == TEXTS


@pytest.mark.parametrize("is_loaded", [True, False])
def test_external_data(tmp_path, is_loaded):
    model = parse("(float[b, t, 29] x) => (float[b, t, 29] y) { y = Add(x, bias) }")
    # Its size puts the decoder's bytes at an odd place in the file.
    bias = onnx.numpy_helper.from_array(np.ones(CLASSES, np.float32), "bias")
    model.graph.initializer.append(bias)
    external = {"save_as_external_data": True, "size_threshold": 0}
    onnx.save(model, tmp_path / "in.onnx", location="in.data", **external)
    model = onnx.load(tmp_path / "in.onnx", load_external_data=is_loaded)
    path = tmp_path / "out.onnx"
    onnx.save(append_decoder(model, DECODER), path, location="out.data", **external)
    assert path.stat().st_size < 1000
    assert onnx_models.session(path).run(["text"], {"x": LOGITS})[0].tolist() == TEXTS


def test_a_model_that_outgrows_one_file_is_told_how_to_be_saved(recwarn):
    model = network(logits=BATCH)
    # Only its declared size counts, which is just short of the limit.
    weights = model.graph.initializer.add(
        name="weights", data_type=TensorProto.FLOAT, dims=[2**29 - 1]
    )
    with pytest.warns(UserWarning, match="save_as_external_data=True"):
        append_decoder(model, DECODER)
    weights.data_location = TensorProto.EXTERNAL
    append_decoder(model, DECODER)
    assert not recwarn


def test_survives_the_runtimes_own_optimiser(tmp_path):
    path = str(tmp_path / "optimised.onnx")
    model = append_decoder(network(logits=BATCH), DECODER)
    onnx_models.session(model, optimized_model_filepath=path)
    session = onnx_models.session(path)
    assert session.run(["text"], {"logits_in": LOGITS})[0].tolist() == TEXTS


def test_warnings_go_to_the_log_but_not_with_every_call(capfd):
    with pytest.warns(UserWarning, match="cannot spell"):
        decoder = toy.decoder(hotwords=["湾"])
    model = append_decoder(network(logits=BATCH), decoder, hotwords=True)
    session = onnx_models.session(model)
    assert "湾" in capfd.readouterr().err
    for _ in range(3):
        session.run(None, {"logits_in": LOGITS, "hotwords": np.array(["港"], object)})
    assert capfd.readouterr().err.count("港") == 1


@pytest.mark.parametrize(
    ("kind", "options", "error", "message"),
    [
        (("float32", [1, None, 30]), {}, ValueError, "30 classes, but there are 29"),
        (("float32", [1, 1, None, 29]), {}, ValueError, "must have the axes"),
        (BATCH, {"emissions": "logit"}, ValueError, "no such value.*'logits'"),
        (BATCH, {"emissions": 0}, TypeError, "must be a name"),
        (BATCH, {"lengths": [3]}, TypeError, "must be a name"),
        (BATCH, {"axes": "btt"}, ValueError, "must order b"),
        (BATCH, {"axes": "tc"}, ValueError, "does not fit"),
        (BATCH, {"hotwords": ["coat"]}, TypeError, "True or False"),
        (BATCH, {"nbest": 0}, ValueError, "at least 1"),
    ],
)
def test_bad_arguments(kind, options, error, message):
    with pytest.raises(error, match=message):
        append_decoder(network(logits=kind), DECODER, **options)


def test_a_path_is_not_a_model():
    with pytest.raises(TypeError, match=r"onnx\.load"):
        append_decoder("model.onnx", DECODER)


def test_quantised_scores_are_refused():
    model = parse("""(float[b, t, 29] x, float step) => (uint8[b, t, 29] y) {
        y = QuantizeLinear(x, step)
    }""")
    with pytest.raises(TypeError, match="quantised"):
        append_decoder(model, DECODER, emissions="y")


def _flip_a_bit(graph):
    data = bytearray(graph.initializer[0].raw_data)
    data[200] ^= 1
    graph.initializer[0].raw_data = bytes(data)


def _empty(graph):
    graph.initializer[0].raw_data, graph.initializer[0].dims[0] = b"", 0


def _feed_the_decoder(graph):
    graph.input.append(onnx_models.value(graph.initializer.pop().name, ("uint8", None)))


def _drop_an_output(graph):
    del graph.output[-1], graph.node[-1].output[-1]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (_flip_a_bit, "the initializer tfal/decoder_0.*checksum"),
        (_empty, "the initializer tfal/decoder_0"),
        (_feed_the_decoder, "must be an initializer"),
        (_drop_an_output, "output"),
    ],
)
def test_a_damaged_model_does_not_load(damage, message):
    model = append_decoder(network(logits=BATCH), DECODER)
    damage(model.graph)
    with pytest.raises(Exception, match=f"(?s)ONNXRuntimeError.*{message}"):
        onnx_models.session(model)


def test_the_op_refuses_what_is_not_floats():
    model = parse("(string[b, t, c] x) => () { y = Identity(x) }")
    session = onnx_models.session(append_decoder(model, DECODER, emissions="y"))
    with pytest.raises(Exception, match=r"INVALID_ARGUMENT.*must be float32"):
        session.run(None, {"x": np.full((1, 1, CLASSES), "", object)})
