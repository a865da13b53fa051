"""Runs the code on the manual's pages, and checks what its comments say it prints.

A page's Python is one program. Its `tfal` commands are one script. Tiny random models
stand in for those of the hub. tests/install follows the pages that build or install.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx.parser
import pytest
import soundfile

from tensorflow_addons_like import ctc
from tensorflow_addons_like.compat import pyctcdecode
from tests.support import sounds, tiny_causal_model, tiny_speech_model

TUTORIALS = ("custom-tensorflow-op", "custom-torch-class", "custom-torch-op")
MANUAL = [Path("README.md"), *sorted(Path("docs").glob("*.md"))]
PAGES = {path.stem: path.read_text() for path in MANUAL if path.stem not in TUTORIALS}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.S | re.M)


def commands(page):
    return [x for x in blocks(page, "sh") if re.search(r"^tfal ", x, re.M)]


# What a page leaves to its reader.
GIVEN = {
    "lattices": blocks("decoder", "python")[0],
    "migrating": """
import json, numpy as np
labels = json.load(open("examples/sample/labels.json"))
logits = np.load("examples/sample/emissions.npz")["ferry-01"]
samples = np.random.default_rng(0).uniform(-1, 1, 16000).astype(np.float32)
""",
    "onnx": """
import numpy as np
images = np.load("examples/sample/emissions.npz")["ferry-01"][None]
""",
    # Inductor's first compilation takes a minute.
    "pytorch": "import torch; torch.compiler.set_stance(force_backend='aot_eager')",
    "serving": """
import distributed, numpy as np
from tensorflow_addons_like import ctc
client = distributed.Client(processes=False, dashboard_address=None)
decoder = ctc.Decoder(["", "a", "b"])
acoustic_model, recordings = lambda x: np.eye(3)[list(x)], [(1, 2), (2, 0, 2)]
""",
}
# For what a page promises but does not print.
THEN = {
    "fields": """
iban = "DE89370400440532013000"
assert read_iban(picture(iban)) == iban
for at in range(2, len(iban)):
    for wrong in {*"0123456789B", "", iban[at] + "7"} - {iban[at]}:
        assert read_iban(picture(iban[:at] + wrong + iban[at + 1 :])) is None
""",
    "onnx": "assert text[0].startswith('THE MORNING FERRY')",
    "serving": "assert texts == ['ab', 'bb']; client.close()",
    # Two requests, padded and joined as Serving does it. Each frame is b, or else a.
    "tensorflow": """
signature = tf.saved_model.load("export").signatures["serving_default"]
frames = np.float32([[0, 0, 0.4, 0.6]])
requests = [
    ([frames] * 2, [1, 1], ["a", ""]),
    ([frames.repeat(2, 0)], [2], ["bab\\na\\naba"]),
]
inputs = {}
for name, parts in zip(["emissions", "lengths", "item_hotwords"], zip(*requests)):
    parts = [tf.constant(np.array(x) if name == "emissions" else x) for x in parts]
    size = np.max([x.shape for x in parts], 0)
    pads = ([[0, 0], *([0, n] for n in (size - x.shape)[1:])] for x in parts)
    padded = [tf.pad(x, next(pads), constant_values=x.numpy().flat[0]) for x in parts]
    inputs[name] = tf.concat(padded, 0)
assert signature(**inputs)["text"].numpy().tolist() == [b"a", b"b", b"a"]
""",
}


def write_speech(folder):
    tiny_speech_model.save(folder / "nvidia/parakeet-ctc-0.6b")
    (folder / "dev").mkdir()
    for name in ("talk.mp3", "dev/a.wav", "dev/b.wav", "dev/c.wav"):
        soundfile.write(folder / name, sounds.speech(), 16000)
    (folder / "talk.mp4").symlink_to("talk.mp3")
    (folder / "dev.tsv").write_text("a\tA bed\nb\tA dad\nc\tA cab\n")
    (folder / "corpus.txt").write_text("A bed.\nA cab, dad!\n")
    (folder / "names.txt").write_text("Abe\n")


def write_language_models(folder):
    tiny_causal_model.save(folder / "openai-community/gpt2")
    lm = ctc.LanguageModel.build(["THE MORNING FERRY", "A BED"])
    lm.save_arpa(folder / "en.arpa.gz")
    lm.save(folder / "5gram.bin")
    model = tiny_speech_model.save(folder / "model-with-lm")
    decoder = pyctcdecode.build_ctcdecoder(
        tiny_speech_model.LABELS, folder / "5gram.bin"
    )
    decoder.save_to_dir(model)
    config = model / "preprocessor_config.json"
    processor = {"processor_class": "Wav2Vec2ProcessorWithLM"}
    config.write_text(json.dumps(json.loads(config.read_text()) | processor))


def write_fields(folder):
    (folder / "ppocr_keys.txt").write_text("O\n0\n1\n")
    (folder / "fields").mkdir()
    np.save(folder / "fields/code-1.npy", [[0, 0, 0, 1, 0], [0, 0.6, 0.4, 0, 0]])
    (folder / "patterns.tsv").write_text("code\t\\d+\n")
    (folder / "truth.tsv").write_text("code-1\t10\n")
    network = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["": 13]>
        network (float16[batch, time, 32] x) => (float16[batch, time, 32] y) {
            y = Identity(x)
        }""")
    onnx.save(network, folder / "network.onnx")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    for copy in (folder, folder / "examples/sample"):
        shutil.copytree("examples/sample", copy, dirs_exist_ok=True)
    write_speech(folder)
    write_language_models(folder)
    write_fields(folder)
    return folder


@pytest.fixture
def run(files, tmp_path):
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    env = {"HF_HUB_OFFLINE": "1", "ORT_DISABLE_TELEMETRY": "1", "PY": sys.executable}

    def run(*command):
        return subprocess.check_output(
            command, cwd=tmp_path, env=os.environ | env, text=True
        )

    return run


@pytest.mark.parametrize("page", [x for x in PAGES if blocks(x, "python")])
def test_python(run, page):
    code = "\n".join(blocks(page, "python"))
    program = "\n".join([GIVEN.get(page, ""), code, THEN.get(page, "")])
    printed = "".join(run(sys.executable, "-c", program).split())
    for comment in re.findall(r"print\(.*\)  # (?!about )(.*)", code):
        promised = "".join(comment.removesuffix("...").split())
        assert promised in printed
        printed = printed.partition(promised)[2]


@pytest.mark.parametrize("page", [x for x in PAGES if commands(x)])
def test_commands(run, page):
    script = "".join(commands(page)).replace("/tmp/", "./")
    tfal = 'tfal() { "$PY" -m tensorflow_addons_like "$@"; }\n'
    outputs = re.findall(r"--(?:output|plot|save-emissions) (\S+)", script)
    run("bash", "-eo", "pipefail", "-c", f"{tfal}{script}ls {' '.join(outputs)}")


def test_in_a_clone_importing_says_how_to_reach_the_installed_package(tmp_path):
    (tmp_path / "tensorflow_addons_like").mkdir()
    shutil.copy(
        sys.modules["tensorflow_addons_like"].__file__,
        tmp_path / "tensorflow_addons_like",
    )
    command = [sys.executable, "-E", "-c", "import tensorflow_addons_like"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert re.search("ImportError: .* is the source folder.*python -P", result.stderr)


def anchors(text):
    titles = re.findall(r"^#+ (.*)", text, re.M)
    return {re.sub(r"[^\w -]", "", x).replace(" ", "-").lower() for x in titles}


@pytest.mark.parametrize("path", MANUAL, ids=str)
def test_links_lead_to_pages_and_headings(path):
    for page, anchor in re.findall(
        r"\]\(([\w/-]+\.md)?(?:#([^)]+))?\)", path.read_text()
    ):
        text = (path.parent / (page or path.name)).read_text()
        assert not anchor or anchor in anchors(text), f"{page}#{anchor}"
