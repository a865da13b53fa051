"""ARPA files and compiled files: their forms, their damage and their saving."""

import bz2
import gzip
import io
import locale
import lzma
import math
import os
import pathlib
import pickle
import re
import shutil
import subprocess
import sys
import threading

import pytest
import tqdm

from tensorflow_addons_like import ctc

load = ctc.LanguageModel.load

TESTDATA = pathlib.Path(__file__).parent / "testdata"
ARPA = (TESTDATA / "tea.arpa").read_text(encoding="utf-8")
# Worked out from the definition of back-off.
LOG10_SCORES = {
    "we drink thé": -0.3 - 0.15 - 0.05 + 0.1 - 0.2 - 0.8,
    "drink 茶": -0.5 - 1.1 - 0.7 - 0.4,
    "we pour 2": -0.3 - 0.25 - 0.3 - 2 - 1.5 - 0.8,
    "2 drink thé": -0.5 - 1.5 - 1.1 - 0.45 + 0.1 - 0.2 - 0.8,
    "": -0.5 - 0.8,
}
COMPRESSORS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress}


def assert_is_the_model(model):
    assert model.counts == (8, 5, 3)
    for sentence, log10 in LOG10_SCORES.items():
        assert model.score(sentence) == pytest.approx(log10 * math.log(10)), sentence


@pytest.fixture
def load_data(tmp_path):
    def load_data(data):
        (tmp_path / "file").write_bytes(
            data.encode() if isinstance(data, str) else data
        )
        return load(tmp_path / "file")

    return load_data


def run_python(code, *arguments):
    prelude = "import sys\nfrom tensorflow_addons_like import ctc\n"
    return subprocess.run(
        [sys.executable, "-c", prelude + code, *arguments],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
    )


SAME = {
    "plain": ARPA,
    "byte order mark": "\ufeff" + ARPA,
    "crlf": ARPA.replace("\n", "\r\n"),
    "spaces": ARPA.replace("\t", "   ").replace(" ", "  "),
    "indented, no final newline": ARPA.replace("\n", " \n  "),
    "no blank lines": ARPA.replace("\n\n", "\n"),
    "padded counts": ARPA.replace("=", " =   "),
    "title and footer": "Starts at \\data\\\n\n" + ARPA + "Made today",
    "exponents": re.sub(r"-?\d\.\d+", lambda x: f"{float(x[0]):+E}", ARPA),
    "minus infinity": ARPA.replace("-99", "-inf"),
    "capitals": re.sub(r"<\S+>", lambda word: word[0].upper(), ARPA),
    "sentence marks twice": ARPA.replace("1=8", "1=10").replace(
        "\t2\n", "\t2\n0\t</s>\t-1\n0\t<s>\t-1\n"
    ),
    "back-off at the full order": ARPA.replace("we drink thé", "we drink thé\t-1"),
    "two gzip members": b"".join(
        gzip.compress(part.encode()) for part in (ARPA[:3], ARPA[3:])
    ),
    "compressed twice": gzip.compress(gzip.compress(ARPA.encode())),
    "compressed utf-16": gzip.compress(ARPA.encode("utf-16")),
    **{name: compress(ARPA.encode()) for name, compress in COMPRESSORS.items()},
    **{name: ARPA.encode(name) for name in ["utf-16", "utf-16-be", "utf-32"]},
}


@pytest.mark.parametrize("form", SAME)
def test_forms_of_one_model(form, load_data):
    assert_is_the_model(load_data(SAME[form]))


REFUSED = {
    "the file is empty": "",
    r"no \\data\\ line": "we drink tea\n",
    "KenLM file is cut short": b"mmap lm format version 5\n\0\1",
    "line 1: .*intermediate format.*compile-lm": "iARPA\r\n\r\n" + ARPA,
    "IRSTLM binary.*compile-lm": b"blmt 2 6 9\n\0\1",
    "Git LFS": "version https://git-lfs.example/spec/v1\n",
    "line 2: this is binary": b"\n\0\1",
    "line 2: .*no counts": "\\data\\\n\\end\\\n",
    "no 1-grams": "\\data\\\nngram 1=0\n\\end\\\n",
    "line 3: expected 'ngram 2=COUNT'": ARPA.replace("2=5", "2=-5"),
    "line 23: .*after 5 .*2=1000000000000": ARPA.replace("2=5", f"2={10**12}"),
    "line 23: .*after 5 .*2=4": ARPA.replace("2=5", "2=4"),
    r"line 23: expected '\\3-grams:'": ARPA.replace("3-grams", "4-grams"),
    "line 17: .*'-0,3'.*decimal point": ARPA.replace("-0.3\t<s>", "-0,3\t<s>"),
    "line 17: .*'nan'": ARPA.replace("-0.3\t<s>", "nan\t<s>"),
    "line 17: .*'inf'": ARPA.replace("-0.25", "inf"),
    "line 17: .*0.3 is positive": ARPA.replace("-0.3\t<s>", "0.3\t<s>"),
    "line 17: .*2 words": ARPA.replace("-0.25", "-0.25 -1"),
    "line 21: .*'tea' is not among": ARPA.replace("茶 </s>", "tea </s>"),
    "line 14: 'we' is listed twice": ARPA.replace("\t2\n", "\twe\n"),
    "line 21: 'drink 茶' is listed twice": ARPA.replace("茶 </s>", "drink 茶"),
    r"line 12: .*'th\\xe9' is not UTF-8": ARPA.encode("latin-1", "replace"),
    "line 26: .*cut short": ARPA[:-12],
    "line 29: a second model": ARPA + ARPA,
    "line 34: .*limit of 32": "\\data\\\n"
    + "".join(f"ngram {n}=1\n" for n in range(1, 34)),
    "utf-16 text is damaged": ARPA.encode("utf-16")[:-1],
}


@pytest.mark.parametrize("kind", COMPRESSORS)
def test_damaged_compression_is_named(kind, load_data):
    with pytest.raises(ctc.FormatError, match="file: the compressed file is cut short"):
        load_data(SAME[kind][:-1])
    with pytest.raises(ctc.FormatError, match="file: the compressed data is damaged"):
        load_data(SAME[kind][:-6] + b"damage" + bytes(400))


@pytest.mark.parametrize("message", REFUSED)
def test_refusals_name_the_file_and_the_cause(message, load_data, tmp_path):
    with pytest.raises(ctc.FormatError, match=message) as caught:
        load_data(REFUSED[message])
    assert str(caught.value).startswith(str(tmp_path / "file"))
    assert isinstance(caught.value, OSError)
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), ValueError)


def test_missing_special_words_and_empty_sections(load_data):
    model = load_data("\\data\\\nngram 1=1\nngram 2=0\n\\1-grams:\n-1 a\n\\end\\")
    assert model.counts == (4, 0)
    assert model.score("a") == pytest.approx(-1 * math.log(10))
    assert model.score("b") == pytest.approx(-100 * math.log(10))


def test_a_stray_broken_word_does_not_spoil_a_model(load_data):
    model = load_data(re.sub(rb"\t2\b", b"\t\xff", ARPA.encode()))
    assert "thé" in model
    assert "2" not in model


def test_paths(tmp_path):
    path = os.fsencode(tmp_path) + b"/not utf-8 \xff"
    with pytest.raises(FileNotFoundError):
        load(path)
    with pytest.raises(IsADirectoryError):
        load(tmp_path)
    with pytest.raises(TypeError):
        load(0)
    model = load(TESTDATA / "tea.arpa")
    for save in (model.save, model.save_arpa):
        save(path)
        assert_is_the_model(load(path))
        with pytest.raises(FileNotFoundError) as caught:
            save(tmp_path / "no" / "file")
        assert caught.value.filename == str(tmp_path / "no" / "file")


@pytest.mark.parametrize("suffix", ["arpa", *COMPRESSORS])
def test_save_arpa_loses_nothing(suffix, tmp_path):
    path = tmp_path / f"model.{suffix}"
    load(TESTDATA / "tea.arpa").save_arpa(path)
    read = {"gz": gzip.open, "bz2": bz2.open, "xz": lzma.open}.get(suffix, open)
    with read(path, "rt", encoding="utf-8") as file:
        assert file.read() == ARPA


@pytest.mark.parametrize("name", ["tea_v1.lm", "tea_v1.pickle"])
def test_files_of_format_version_1_still_open(name):
    path = TESTDATA / name
    assert_is_the_model(
        load(path) if path.suffix == ".lm" else pickle.loads(path.read_bytes())
    )


def test_a_version_1_file_with_a_value_table_and_spare_slots_still_opens():
    sums = [f"{a} {b} {a + b}" for a in range(12) for b in range(12)]
    saved, built = load(TESTDATA / "sums_v1.lm"), ctc.LanguageModel.build(sums)
    for sentence in [*sums, "1 1 3", "20 x"]:
        assert saved.score(sentence) == pytest.approx(built.score(sentence))


def test_a_version_1_file_without_a_value_table_still_opens():
    # The unigrams of tea.arpa alone, whose values are all distinct.
    model = load(TESTDATA / "tea_unigrams_v1.lm")
    assert model.score("we drink x") == pytest.approx(-4.8 * math.log(10))


def test_every_truncation_and_changed_byte_is_refused(load_data):
    data = (TESTDATA / "tea_v1.lm").read_bytes()
    assert_is_the_model(load_data(gzip.compress(data)))
    for i, byte in enumerate(data):
        for damaged in (data[:i], data[:i] + bytes([byte ^ 1]) + data[i + 1 :]):
            with pytest.raises(ctc.FormatError):
                load_data(damaged)


@pytest.mark.parametrize("name", ["tea.arpa", "tea_v1.lm"])
def test_loads_from_a_pipe(name, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    data = (TESTDATA / name).read_bytes()
    threading.Thread(target=pipe.write_bytes, args=[data], daemon=True).start()
    assert_is_the_model(load(pipe))


def test_saving_over_a_mapped_model_does_it_no_harm(tmp_path):
    path = tmp_path / "model"
    load(TESTDATA / "tea.arpa").save(path)
    mapped = ctc.LanguageModel.load(path, mmap=True)
    assert str(path.resolve()) in pathlib.Path("/proc/self/maps").read_text()
    mapped.save(path)
    ctc.LanguageModel.build(["other"]).save(path)
    assert_is_the_model(mapped)
    assert "other" in load(path)


@pytest.mark.parametrize("method", ["save", "save_arpa"])
@pytest.mark.parametrize("action", ["SIG_IGN", "SIG_DFL"])
def test_a_save_that_fails_or_is_killed_leaves_the_old_file(method, action, tmp_path):
    (path := tmp_path / "model").write_bytes(ARPA.encode())
    code = f"""
import resource, signal
model = ctc.LanguageModel.build(map(str, range(1000)))
signal.signal(signal.SIGXFSZ, signal.{action})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
model.{method}(sys.argv[1])
"""
    result = run_python(code, path)
    if action == "SIG_IGN":
        assert "File too large" in result.stderr
        assert os.listdir(tmp_path) == ["model"]
    else:
        assert result.returncode < 0
    assert_is_the_model(load(path))


CAP_MEMORY = """
import os, resource
with open("/proc/self/statm") as status:
    cap = int(status.read().split()[0]) * os.sysconf("SC_PAGE_SIZE") + (100 << 20)
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
"""


@pytest.mark.parametrize("kind", COMPRESSORS)
def test_an_endless_compressed_line_is_refused_in_little_memory(kind, tmp_path):
    (tmp_path / "bomb").write_bytes(COMPRESSORS[kind](b"a" * (4 << 20)) * 1000)
    result = run_python(
        CAP_MEMORY + "ctc.LanguageModel.load(sys.argv[1])", tmp_path / "bomb"
    )
    assert "line 1: the line is longer than the limit of 1 MiB" in result.stderr


def test_running_out_of_memory_is_an_exception():
    # Counts can go to the disk, but the words cannot.
    code = "ctc.LanguageModel.build(str(i).zfill(1000) for i in range(200_000))"
    assert "MemoryError" in run_python(CAP_MEMORY + code).stderr


def test_a_decimal_comma_in_the_locale_changes_nothing(tmp_path, monkeypatch):
    if not shutil.which("localedef"):
        pytest.skip("needs localedef")
    characters = "".join(f"<U{i:04X}> \\x{i:02x}\n" for i in range(128))
    (tmp_path / "map").write_text(f"CHARMAP\n{characters}END CHARMAP\n")
    (tmp_path / "source").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
    )
    command = ["localedef", "--force", "-f", "./map", "-i", "./source", "./comma"]
    subprocess.run(command, cwd=tmp_path, capture_output=True)
    (tmp_path / "in").write_bytes(SAME["exponents"].encode())
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    previous = locale.setlocale(locale.LC_NUMERIC)
    try:
        locale.setlocale(locale.LC_NUMERIC, "comma")
        assert locale.localeconv()["decimal_point"] == ","
        load(tmp_path / "in").save_arpa(tmp_path / "out")
    finally:
        locale.setlocale(locale.LC_NUMERIC, previous)
    assert (tmp_path / "out").read_bytes() == ARPA.encode()


@pytest.mark.parametrize("is_terminal", [False, True])
@pytest.mark.parametrize("progress", [False, True])
def test_progress_shows_only_on_a_terminal(is_terminal, progress, monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", screen)
    bar = tqdm.tqdm
    monkeypatch.setattr(tqdm, "tqdm", lambda **options: bar(**options | {"delay": 0}))
    load(TESTDATA / "tea.arpa", progress=progress)
    assert ("Reading tea.arpa" in screen.getvalue()) == (is_terminal and progress)
