import json

import numpy as np
import pytest
import torch

from tensorflow_addons_like import cli, ctc, huggingface
from tests.support import oracle
from tests.support.tiny_causal_model import LIMIT, TOKENS, save


def plain_score(network, context, text):
    tokens = torch.tensor([0, *map(TOKENS.index, context + text)])
    with torch.inference_mode():
        scores = network(tokens[None]).logits[0, :-1].log_softmax(-1)
    return scores.gather(1, tokens[1:, None])[len(context) :].sum().item()


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    return folder, save(folder)


@pytest.mark.parametrize("kind", ["gpt2", "llama", "bloom"])
def test_scores_are_those_of_each_text_alone(tmp_path, kind):
    network = save(tmp_path, kind)
    model = huggingface.CausalLM(tmp_path, recase=False)
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list("ab"), rng.integers(12))) for _ in range(40)]
    for context in ("", "the cat"):
        expected = [
            plain_score(network, context, f" {x}" if context and x else x)
            for x in texts
        ]
        assert model(context, texts) == pytest.approx(expected, abs=1e-3)
    assert model("the", []) == []


def count_tokens(model):
    sizes = []
    model._network.register_forward_pre_hook(
        lambda _, args, inputs: sizes.append(inputs["input_ids"].numel()),
        with_kwargs=True,
    )
    return sizes


def test_shared_beginnings_are_run_once(saved):
    model = huggingface.CausalLM(saved[0])
    sizes = count_tokens(model)
    model("the", ["cat sat", "cat sit", "cat set"])
    assert sizes == [1 + len("the cat s") + 3]


def test_long_texts_and_contexts_keep_within_the_model(saved):
    folder, network = saved
    model = huggingface.CausalLM(folder, recase=False)
    sizes = count_tokens(model)
    context = "the cat sat on the mat " * 1000 + "a"
    wanted = plain_score(network, context[-LIMIT // 2 :], " dog")
    assert model(context, ["dog"]) == pytest.approx([wanted], abs=1e-3)
    text = "ab" * 30
    wanted = plain_score(network, "", text[: LIMIT - 1])
    tokens = torch.tensor([TOKENS.index(x) for x in text[-LIMIT:]])
    scores = network(tokens[None]).logits[0, :-1].log_softmax(-1)
    wanted += scores.gather(1, tokens[1:, None])[LIMIT - 1 - len(text) :].sum().item()
    assert model("", [text, text * 9])[0] == pytest.approx(wanted, abs=1e-3)
    assert max(sizes) <= LIMIT


@pytest.mark.parametrize(
    ("context", "text", "prose"),
    [
        ("", "IT IS I I'M IN", ("", "It is I I'm in")),
        ("it is.", "so i go", ("It is.", " So I go")),
        ("it is", "the USA i see", ("it is", " the USA i see")),
        ("IT IS IN Iowa", "AS I SEE", ("It is in Iowa", " as I see")),
        ("北", "京", ("北", "京")),
    ],
)
def test_text_in_one_case_is_given_that_of_prose(saved, context, text, prose):
    folder, network = saved
    score = huggingface.CausalLM(folder)(context, [text])
    assert score == pytest.approx([plain_score(network, *prose)], abs=1e-3)


def test_what_is_no_causal_model_is_refused(tmp_path):
    save(tmp_path / "bert", "bert")
    with pytest.raises(ValueError, match="looks ahead"):
        huggingface.CausalLM(tmp_path / "bert")
    with pytest.raises(OSError, match="cannot load it as a causal language model"):
        huggingface.CausalLM(tmp_path / "a" / "missing" / "folder")


def test_the_commands_rescore_and_tune(saved, tmp_path, monkeypatch, capsys):
    folder, _ = saved
    monkeypatch.chdir(tmp_path)
    model = huggingface.CausalLM(folder)
    scores = dict(zip("ao", model("", ["cat", "cot"]), strict=True))
    worse, better = sorted(scores, key=scores.get)
    emissions = oracle.speak(["c", {worse: 0.501, better: 0.499}, "t"])
    np.savez("e.npz", a=emissions, b=emissions, c=emissions)
    (tmp_path / "labels.json").write_text(json.dumps(oracle.LETTERS))
    (tmp_path / "refs.tsv").write_text("".join(f"{x}\tc{better}t\n" for x in "abc"))

    def run(line):
        argv = [*line.split(), "--labels", "labels.json", "--rescore", str(folder)]
        assert cli.main(argv) == 0
        return capsys.readouterr().out

    assert ctc.Decoder(oracle.LETTERS).decode(emissions).text == f"c{worse}t"
    assert run("decode e.npz --id a") == f"a\tc{better}t\n"
    assert run("decode e.npz --id a --rescore-weight 0") == f"a\tc{worse}t\n"
    (word,) = json.loads(run("decode e.npz --id a --alternatives"))["words"]
    assert (word["text"], len(word["alternatives"])) == (f"c{better}t", 2)
    out = run("tune e.npz --refs refs.tsv --output tuned.ctc")
    assert "--rescore-weight 0.5 --rescore-lm-weight 0.1\n" in out
    assert out.splitlines()[-1].split()[:2] == ["rescored", "0.00%"]
