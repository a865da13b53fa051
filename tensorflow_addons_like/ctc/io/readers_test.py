"""References, vocabularies and emissions, as people save them."""

import gzip
import json
import string
import warnings

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc import io
from tests.support.saved_text import SAVED, write


@pytest.fixture(autouse=True)
def no_other_warnings():
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        yield


MANIFEST = [
    {"audio_filepath": "/data/in/a.wav", "duration": 2, "text": '"Oh," he said'},
    {"audio_filepath": "/data/in/b.wav", "duration": 1, "text": ""},
    {"audio_filepath": "/data/in/c.wav", "duration": 1, "text": "go; now"},
]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("a\ncafé".encode("cp1252"), "line 2: not UTF-8"),
        (b"a\n" + b"b" * (2**20 + 1), "line 2: past the limit of 1 MiB"),
        ("a\nb".encode("utf-16")[:-1], "utf-16 text is damaged"),
    ],
    ids=["cp1252", "long", "cut"],
)
def test_what_is_not_text(tmp_path, data, message):
    (tmp_path / "x").write_bytes(data)
    with pytest.raises(ValueError, match=message):
        list(io.read_sentences(tmp_path / "x"))


def test_every_kind_of_space_parts_a_sentences_words(tmp_path):
    spaces = [c for c in map(chr, range(0x10000)) if c.isspace() and c not in "\r\n"]
    gaps = [gap for c in spaces for gap in (c, c * 2, f" {c}")]
    text = "".join(f"a{x}é\n{x}a é{x}\n{x}\n" for x in gaps)
    (tmp_path / "x").write_text(text, encoding="utf-8")
    assert list(io.read_sentences(tmp_path / "x")) == ["a é"] * 2 * len(gaps)


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    "text",
    [
        'a\t"Oh," he said\nb\t\nc\tgo; now',
        'a  "Oh," he said\n\nb\nc go; now ',
        'a.wav\t"""Oh,"" he said"\t\nb.wav\t\t\nc.wav\t"go;\nnow"\t',
        'a,"""Oh,"" he said"\nb,\nc,go; now',
        json.dumps({"a": '"Oh," he said', "b": "", "c": "go; now"}, indent=1),
        "\n".join(map(json.dumps, MANIFEST)),
        json.dumps(MANIFEST, indent=1),
        'Take 2\nText;Speaker;ID\n"""Oh,"" he said";1;a\n;2;b\n"go; now";1;c',
    ],
)
def test_references(tmp_path, text, save):
    (tmp_path / "refs").write_bytes(save(text))
    references = io.read_references(str(tmp_path / "refs"))
    texts = [references[id] for id in ("a", "b", "in/c")]
    assert texts == ['"Oh," he said', "", "go; now"]


def test_a_quotation_across_references_joins_none(tmp_path):
    references = io.read_references(str(write(tmp_path / "r", 'a\t"so\nb\tlong"')))
    assert [references["a"], references["b"]] == ['"so', 'long"']


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tone\na\ttwo", "line 2: 'a' has another text"),
        ("a\tone\nb\t3.5\ttwo", "line 2: 3 columns"),
        ("a\tone\n\ttwo", "line 2: there is no id"),
        ('{"id": "a", "text": "b"}\n{"id": "c"}', "line 2: a record needs"),
        ('{"id": "a", "text": "b"}\n{"id"', "line 2: not JSON"),
        ("a\nb\n", "no id has a text"),
    ],
)
def test_bad_references(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        io.read_references(str(write(tmp_path / "r", text)))


def test_an_id_that_fits_two_references_finds_neither(tmp_path):
    references = io.read_references(write(tmp_path / "r", "x/a\tone\ny/a\ttwo"))
    assert (references["in/y/a.npy"], references.get("a")) == ("two", None)


@pytest.mark.parametrize(
    "text",
    [
        "phrase\n1,000\nit's",
        "phrase, 12\n1,000, 7\nit's; 3",
        "Count\tWord\tNote\n12\tphrase\ta noun\n7\t1,000\n3\tit's",
        "phrase 12\n1,000 7\nit's\t3",
        'word,count\nphrase,12\n"1,000",7\nit\'s,3',
        "phrase p h r a s e |\n1,000 1 , 0 0 0 |\nit's\t▁it ' s",
    ],
)
def test_vocabularies(tmp_path, text):
    assert io.read_vocabulary(write(tmp_path / "v", text)) == [
        "phrase",
        "1,000",
        "it's",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "read R IY1 D\nread(2) R EH1 D\ntwo T UW1",
        "read\tɹ iː d\ntwo\tt uː",
        "read du2\ntwo liang3",
        "read R_B IY_I D_E\ntwo 0.5 T_B UW_E",
    ],
)
def test_a_lexicon_of_phones_is_no_vocabulary(tmp_path, text):
    with pytest.warns(UserWarning, match="line 1: .* phones, pass lexicon=FILE"):
        assert io.read_vocabulary(write(tmp_path / "v", text)) == ["read", "two"]


@pytest.mark.parametrize("text", ["cat,dog,cow", "Name;Kind\nRex;a dog"])
def test_words_that_commas_join_are_no_vocabulary(tmp_path, text):
    with pytest.raises(ValueError, match=r"line 1: .* write a word a line"):
        io.read_vocabulary(write(tmp_path / "v", text))


def test_a_bad_file_raises_unless_there_is_a_handler(tmp_path):
    np.save(tmp_path / "b.npy", np.eye(2))
    write(tmp_path / "a.npz", "cut")
    with pytest.raises(ValueError, match=r"a\.npz"):
        list(io.read_emissions(tmp_path))
    errors = []
    (item,) = io.read_emissions(tmp_path, on_error=errors.append)
    assert (item.id, item.emissions.tolist(), len(errors)) == ("b", [[1, 0], [0, 1]], 1)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("F8_E4M3", [2**-9, 1, -3, 448, np.nan]),
        ("F8_E5M2", [2**-16, 0.5, -4, np.nan, np.nan]),
    ],
)
def test_eight_bit_floats(tmp_path, kind, expected):
    header = json.dumps({"x": {"dtype": kind, "shape": [1, 5], "data_offsets": [0, 5]}})
    data = header.encode() + bytes([0x01, 0x38, 0xC4, 0x7E, 0xFF])
    (tmp_path / "x.safetensors").write_bytes(len(header).to_bytes(8, "little") + data)
    (item,) = io.read_emissions(tmp_path)
    np.testing.assert_array_equal(item.emissions, [expected])


def test_a_name_does_not_decide_the_compression(tmp_path):
    assert io.read_text(write(tmp_path / "unpacked.gz", "a\r\nb")) == "a\nb"


def test_results_are_written_whole_or_not_at_all(tmp_path):
    result = ctc.Decoder(["", "é"]).decode(np.eye(2))
    with io.write_atomically(path := tmp_path / "out.ctm.GZ") as write:
        write(io.format_result(result, "ctm", id="x", frame_rate=10).encode())
    refusal = pytest.raises(ValueError, match="needs text or jsonl")
    with refusal, io.write_atomically(path) as write:
        write(b"half")
        io.format_result([result], "srt")
    assert gzip.decompress(path.read_bytes()).decode() == "x 1 0.080 0.120 é 1.000\n"


@pytest.mark.parametrize(
    ("extra", "line", "sentence"),
    [
        (",.'()-", "Don't, (e-mail) 4.5--up.", "don't , ( e-mail ) 4.5 - - up ."),
        ("'", "The dogs' 'tis, so.", "the dogs' 'tis so"),
        ([".", "a:", "[noise]"], "<s> a: [NOISE] b.", "<s> a: [noise] b ."),
        ("我们喜欢北京。", "我们喜欢，北京abc。", "我 们 喜 欢 北 京 abc 。"),
        ("我们喜欢北京。", "我们 喜欢 北京。", "我们 喜欢 北京 。"),
        ("我们", "我们 " + "我" * 9, "我 们" + " 我" * 9),
        ("ฉันรกแมว", "ฉันรักแมว", "ฉั น รั ก แ ม ว"),
        ("ฉันรกแมว", "ฉัน รัก แมว", "ฉัน รัก แมว"),
        ("मैंघर।", "मैं घर।", "मैं घर ।"),
    ],
)
def test_a_corpus_is_split_as_the_search_splits_text(tmp_path, extra, line, sentence):
    decoder = ctc.Decoder(["", " ", *string.ascii_lowercase, *extra])
    (tmp_path / "corpus").write_text(line)
    lines = io.read_sentences(tmp_path / "corpus", fold_to=decoder, unit="word")
    assert list(lines) == [sentence]


@pytest.mark.parametrize("space", [" ", ""])
def test_a_corpus_for_a_label_model_has_the_labels_spaces(tmp_path, space):
    decoder = ctc.Decoder(["", *space, *"ab,北京"])
    (tmp_path / "corpus").write_text("A, b北京")
    lines = io.read_sentences(tmp_path / "corpus", fold_to=decoder, unit="label")
    assert list(lines) == [f"a,{space}b北京"]
    with pytest.raises(ValueError, match="with fold_to, unit must be"):
        list(io.read_sentences(tmp_path / "corpus", fold_to=decoder))


def test_running_text_without_spaces_is_no_vocabulary(tmp_path):
    (tmp_path / "words").write_text("中华人民共和国\n北京\n。\n")
    assert len(io.read_vocabulary(tmp_path / "words")) == 3
    (tmp_path / "text").write_text("标题\n我们喜欢，北京\n人人有权享有生命和自由\n")
    with pytest.warns(UserWarning, match="line 2: .* running text .* lm=MODEL"):
        io.read_vocabulary(tmp_path / "text")
