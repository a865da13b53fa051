import re
import subprocess

from tensorflow_addons_like import ctc


def test_a_few_steps_export_both_decoders(tmp_path):
    command = ["examples/text_lines/train", tmp_path, "--lines=32", "--epochs=1"]
    output = subprocess.check_output(command, text=True)
    assert re.findall(r"(\w+): [\d.]+%", output) == ["without_lm", "with_lm"]
    options = [ctc.Decoder.load(file).options for file in tmp_path.glob("assets/*")]
    assert len(options) == 2
    assert [o["lm_unit"] for o in options if o["lm"] is not None] == ["label"]
