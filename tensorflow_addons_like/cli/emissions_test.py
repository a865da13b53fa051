import json
import os
import pickle
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from tensorflow_addons_like import ctc


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", ">f4", "g"])
@pytest.mark.parametrize("form", [np.exp, np.asfortranarray, lambda x: x[None] + 40])
def test_npy(tfal, speak, dtype, form):
    np.save("a.npy", form(speak("a boat")).astype(dtype))
    assert tfal("decode a.npy") == (0, "a\ta boat\n", "")


@pytest.mark.parametrize(
    "command",
    [
        "decode {} --refs refs.tsv --format ctm --frame-rate 10",
        "decode {} --alternatives --format text --plot a.svg",
        "align {} --refs refs.tsv --format srt --frame-rate 10",
    ],
)
def test_a_top_k_reads_as_its_emissions(tfal, speak, command):
    Path("refs.tsv").write_text("a\ta coat\n")
    np.save("a.npy", speak("a boat"))
    top = ctc.Decoder(json.loads(Path("labels.json").read_text())).top_k(
        speak("a boat")
    )
    safetensors.numpy.save_file(top._asdict(), "a.safetensors")
    found = tfal(command.format("a.safetensors"))
    assert found == tfal(command.format("a.npy")) and "oat" in found.out


def test_ids_and_order_in_a_folder(tfal, speak):
    os.makedirs("in/deep")
    np.save("in/10.npy", speak("ten")[:, None])
    np.savez("in/2.npz", speak("two"))
    np.savez_compressed("in/3.npz", left=speak("l"), right=speak("r"))
    np.savez("in/4.npz", speak("x"), speak("y"))
    safetensors.numpy.save_file({"logits": speak("safe")}, "in/deep/5.safetensors")
    Path("in/._10.npy").write_text("macOS litter")
    Path("in/deep/loop").symlink_to("..")
    Path("in/refs.tsv").write_text("2\ttwo words\n")
    status, out, err = tfal("decode in")
    assert out == "2\ttwo\nleft\tl\nright\tr\n4-0\tx\n4-1\ty\n10\tten\ndeep/5\tsafe\n"
    assert (status, "refs.tsv: there is no row of numbers" in err) == (0, True)
    assert tfal("decode in --id right --id 10").out == "right\tr\n10\tten\n"
    assert "no item has the id 'up'" in tfal("decode in --id up").err


@pytest.mark.parametrize("padding", [0, -100, np.nan])
def test_a_padded_batch(tfal, speak, padding):
    batch = np.stack([speak("long")] * 2)
    batch[0, 4:] = padding
    np.save("b.npy", batch)
    assert tfal("decode b.npy") == (0, "b-0\tlo\nb-1\tlong\n", "")


def test_bfloat16(tfal, speak):
    bits = (speak("half").view(np.uint32) >> 16).astype("<u2")
    np.save("a.npy", bits.view("V2"))
    tensor = {"dtype": "BF16", "shape": bits.shape}
    size = bits.nbytes
    offsets = {"b": [0, size], "c": [size, 2 * size]}
    header = json.dumps({k: tensor | {"data_offsets": x} for k, x in offsets.items()})
    data = header.encode() + bits.tobytes() + bits[::-1].tobytes()
    Path("x.safetensors").write_bytes(len(header).to_bytes(8, "little") + data)
    assert tfal("decode a.npy x.safetensors").out == "a\thalf\nb\thalf\nc\tflah\n"


@pytest.mark.parametrize("batch_axis", [0, 1])
def test_lengths_beside_a_batch(tfal, speak, batch_axis):
    batch = np.stack([speak("long")] * 2, batch_axis)
    np.savez("b.npz", logits=batch, input_lengths=[8, 4])
    assert tfal("decode b.npz") == (0, "b-0\tlong\nb-1\tlo\n", "")
    np.savez("b.npz", logits=batch, lengths=[9, 4])
    assert "2 whole numbers from 0 to 8, but are [9 4]" in tfal("decode b.npz").err


def test_json(tfal, speak):
    one, two = speak("one").tolist(), speak("two words").tolist()
    os.mkdir("in")
    files = {"a": one, "b": [one, two], "c": {"logits": two, "rate": 50}, "d": ["x"]}
    for name, value in files.items():
        Path(f"in/{name}.json").write_text(json.dumps(value))
    status, out, err = tfal("decode in")
    assert (status, out) == (0, "a\tone\nb-0\tone\nb-1\ttwo words\nc\ttwo words\n")
    assert "d.json: there is no list of frames, so it is passed over" in err
    np.save("in/a.npy", one)
    assert tfal("decode in") == (0, "a\tone\n", "")
    Path("bad.json").write_text("[[1, 2], [3]]")
    assert "not all of one length" in tfal("decode bad.json").err


def test_an_id_opens_no_file_but_its_own(tfal, speak):
    os.mkdir("in")
    for name in ("1.npy", "2.npz", "4.csv", "9.npz"):
        Path("in", name).write_text("reading this would be an error")
    np.save("in/3.npy", speak("three"))
    np.savez("in/5.npz", speak("x"), speak("y"))
    assert tfal("decode in --id 3 --id 5-1") == (0, "3\tthree\n5-1\ty\n", "")
    np.savez("in/2.npz", **{"3-b": speak("inside"), "bad": np.array([Trap()])})
    assert tfal("decode in --id 3-b") == (0, "3-b\tinside\n", "")


def join(rows, separator=",", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


def numbered(rows):
    return [[i, *row] for i, row in enumerate(rows)]


TABLES = {
    "tabs": lambda rows, labels: join(rows, "\t"),
    "spaces": lambda rows, labels: join(rows, " "),
    "padded": lambda rows, labels: join(rows, " , "),
    "separator at the end": lambda rows, labels: join(rows, ",", ",\r\n"),
    "blank lines": lambda rows, labels: join(rows, ",", "\n\n,,\n"),
    "decimal commas": lambda rows, labels: join(rows, ";").replace(".", ","),
    "quoted decimal commas": lambda rows, labels: join(
        [f'"{x}"'.replace(".", ",") for x in row] for row in rows
    ),
    "title and header": lambda rows, labels: join([["Run 4"], labels, *rows]),
    "pandas": lambda rows, labels: join([["", *range(len(labels))], *numbered(rows)]),
    "pandas, no index": lambda rows, labels: join([range(len(labels)), *rows]),
    "R": lambda rows, labels: join([labels, *numbered(rows)]),
    "notes": lambda rows, labels: join(
        [[*labels, "note"], [*rows[0], "ok"], *rows[1:]]
    ),
    "other order": lambda rows, labels: join(row[::-1] for row in [labels, *rows]),
}


@pytest.mark.parametrize("write", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_table_equals_the_array(tfal, speak, write, encoding):
    emissions = speak("a boat").astype(float)
    np.save("a.npy", emissions)
    labels = json.loads(Path("labels.json").read_text())
    Path("a.csv").write_bytes(write(emissions.tolist(), labels).encode(encoding))
    assert tfal("decode a.csv --format jsonl") == tfal("decode a.npy --format jsonl")


@pytest.mark.parametrize(
    ("row", "cells", "message"),
    [
        (0, ["1.x"], "line 1: column 29 is '1.x', not a number"),
        (2, [], "line 3: 28 values, where 29 are expected"),
        (2, ["nan"], "frame 2"),
    ],
)
def test_a_bad_table(tfal, speak, row, cells, message):
    rows = speak("ab").tolist()
    rows[row][-1:] = cells
    Path("a.csv").write_text(join(rows))
    status, out, err = tfal("decode a.csv")
    assert (status, out) == (1, "")
    assert err.startswith("tfal: error: a.csv") and message in err


class Trap:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


@pytest.mark.parametrize("threads", [1, 3])
def test_bad_items_lose_no_others(tfal, speak, threads):
    np.savez(
        "mixed.npz",
        first=speak("one"),
        swapped=speak("abc").T,
        objects=np.array([Trap()]),
        flat=np.zeros(3),
        words=np.array([["a"]]),
        last=speak("two"),
    )
    np.save("first.npy", speak("again"))
    for name in ("trap.npy", "trap.pt"):
        Path(name).write_bytes(pickle.dumps(Trap()))
    for name in ("cut.npz", "cut.safetensors"):
        Path(name).write_bytes(Path("mixed.npz").read_bytes()[:300])
    Path("empty.npy").touch()
    os.mkdir("none")
    expected = {
        "none": "there is no .npy",
        "trap.npy": "pickled data is never read",
        "trap.pt": "a pickle can run code",
        "cut.npz": "damaged",
        "cut.safetensors": "damaged",
        "empty.npy": "damaged",
        "absent.npy": "No such file",
        "mixed.npz[swapped]": "axes look swapped",
        "mixed.npz[objects]": "pickled data is never read",
        "mixed.npz[flat]": "shape (3,)",
        "mixed.npz[words]": "real numbers",
        "first.npy": "an earlier item is 'first' too",
    }
    files = " ".join(dict.fromkeys(name.partition("[")[0] for name in expected))
    status, out, err = tfal(f"decode {files} --threads {threads}")
    assert (status, out) == (1, "first\tone\nlast\ttwo\n")
    *errors, summary = err.splitlines()
    for line, (name, cause) in zip(errors, expected.items(), strict=True):
        assert line.startswith(f"tfal: error: {name}: ") and cause in line
    assert summary == "12 of 14 items failed."
    assert not os.path.exists("unpickled")


def test_few_items_are_in_memory_at_once(tfal, speak):
    emissions = speak("_" * 1000)
    np.savez("many.npz", *[emissions] * 100)
    tracemalloc.start()
    try:
        assert tfal("decode many.npz --threads 2").out.count("\n") == 100
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 40 * emissions.nbytes
