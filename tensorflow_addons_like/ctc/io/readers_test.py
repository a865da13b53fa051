"""References, hotwords, vocabularies and emissions, as people save them."""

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


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    "text",
    [
        "new york\t2.5\n\nskomer\nel nino\t-1",
        "# Places\nnew york 2,5\nskomer \nel nino -1",
        "Phrase;Weight\nnew york;2,5\nskomer;\nel nino;-1",
        '"new york","2,5"\n"skomer",\nel nino,-1',
        'Weight,Term,Note\n"2,5","new\nyork",x\n,skomer\n-1,el nino,',
        "phrase,weight\nnew york,2,5\nskomer\nel nino,-1",
        "new york :2.5\nskomer\nel nino:-1",
    ],
)
def test_hotwords(tmp_path, text, save):
    warnings.filterwarnings("ignore", ".*is taken as a weight")
    (tmp_path / "h").write_bytes(save(text))
    hotwords = io.read_hotwords(str(tmp_path / "h"), labels=["a"])
    assert hotwords == {"new york": 2.5, "skomer": None, "el nino": -1}


@pytest.mark.parametrize(
    "text",
    [
        "Wi-Fi 6\t\twhy fy six\twifi six\nplain\t\t\t2\nC++\t3\tsee plus\n",
        'phrase,weight,sounds like\nWi-Fi 6,,"why fy six, wifi six"\n'
        "plain,2\nC++,3,see plus",
        "Sounds_like;Term;Boost\nwhy fy six|wifi six;Wi-Fi 6\n;plain;2\nsee plus;C++;3",
    ],
)
def test_hotwords_with_sound_alikes(tmp_path, text):
    assert io.read_hotwords(write(tmp_path / "h", text), labels=["a"]) == {
        ctc.Hotword("Wi-Fi 6", None, ["why fy six", "wifi six"]): None,
        "plain": 2,
        ctc.Hotword("C++", 3, ["see plus"]): 3,
    }


def test_sound_alikes_without_a_column_of_weights(tmp_path):
    path = write(tmp_path / "h", "phrase,sounds_like\nNestlé,nest lay\nplain,")
    assert list(io.read_hotwords(path)) == [
        ctc.Hotword("Nestlé", None, ["nest lay"]),
        "plain",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "a.wav\tnew york\t2\nb\tskomer\nc\na\tel nino",
        'id,phrase,weight\n"a","new york",2\nb,skomer,\nc,,\na,el nino',
        "weight;note;phrase;id\n2;x;new york;a\n;y;skomer;b\n;;el nino;a",
        "a new york:2\nb  skomer\na el nino",
    ],
)
def test_item_hotwords(tmp_path, text):
    lists = io.read_item_hotwords(write(tmp_path / "h", text))
    assert dict(lists) == {"a": {"new york": 2, "el nino": None}, "b": {"skomer": None}}
    assert lists["in/b.npy"] == lists["b"]


def test_an_id_that_fits_two_references_finds_neither(tmp_path):
    references = io.read_references(write(tmp_path / "r", "x/a\tone\ny/a\ttwo"))
    assert (references["in/y/a.npy"], references.get("a")) == ("two", None)


def test_each_number_that_may_be_part_of_a_hotword_gets_a_warning(tmp_path):
    path = write(tmp_path / "h", "Office 365\nWindows 11")
    for labels, reading, expected in (
        (["a", "▁6"], "part of the phrase", {"Office 365": None, "Windows 11": None}),
        (["a", "<0x36>"], "a weight", {"Office": 365, "Windows": 11}),
    ):
        with pytest.warns(UserWarning, match=f"is taken as {reading}") as caught:
            assert io.read_hotwords(path, labels=labels) == expected
        assert "line 2: the number in 'Windows 11'" in str(caught[1].message)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\thigh", "line 1: the weight 'high' is not a number"),
        ('phrase,weight\n"a\nb",1\nc,n/a', "line 4: the weight 'n/a' is not a number"),
        ("weight,phrase\n1,Smith, John", "line 2: 3 columns, where the header has 2"),
    ],
)
def test_bad_hotwords(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        io.read_hotwords(write(tmp_path / "h", text))


def test_a_phrase_that_looks_like_a_header_drops_nothing(tmp_path):
    path = write(tmp_path / "h", "alice\nbob\nword boost\ncarol")
    assert list(io.read_hotwords(path)) == ["alice", "bob", "word boost", "carol"]
    with pytest.warns(UserWarning, match="line 3: 'word boost'"):
        assert io.read_vocabulary(path) == ["alice", "bob", "word", "boost", "carol"]
    write(path, "alice\t1\nword\tboost\ncarol\t2")
    assert io.read_hotwords(path) == {"alice": 1, "carol": 2}


@pytest.mark.parametrize("text", ["Names\nword,boost\nbob,2", "Hotwords\nbob\t2"])
def test_a_skipped_title_is_named(tmp_path, text):
    with pytest.warns(UserWarning, match=f"line 1: '{text.split()[0]}' is skipped"):
        assert io.read_hotwords(write(tmp_path / "h", text)) == {"bob": 2}


def test_a_title_without_a_header_is_kept_with_a_warning(tmp_path):
    path = write(tmp_path / "h", "Crew list\t\n\t\nalice\t2\nbob\t3")
    with pytest.warns(UserWarning, match="line 1: 'Crew list' is taken as a phrase"):
        assert list(io.read_hotwords(path)) == ["Crew list", "alice", "bob"]
    assert len(io.read_hotwords(write(path, "alice\n\nbob\n\ncarol\ndave"))) == 4


def test_a_row_of_totals_is_skipped_but_not_the_word(tmp_path):
    path = write(tmp_path / "h", "alice\t2\nbob\t3,5\nTotal\t5,5")
    with pytest.warns(UserWarning, match="line 3: the row 'Total' is skipped"):
        assert io.read_hotwords(path) == {"alice": 2, "bob": 3.5}
    assert "Total" in io.read_hotwords(write(path, "alice\t2\nbob\t3\nTotal\t3"))


def test_a_line_break_in_a_quoted_hotword_is_named(tmp_path):
    with pytest.warns(UserWarning, match="line 2: a quoted cell runs on"):
        io.read_hotwords(write(tmp_path / "h", 'alice,2\n"saint\njohn",3'))


def test_the_columns_of_patterns_follow_their_header(tmp_path):
    text = "Fields\nPattern\tNote\tId\n\\d{1,3}\tsmall\tcount\n[a-z]+\t\tname"
    patterns = io.read_patterns(write(tmp_path / "p", text))
    assert dict(patterns) == {"count": r"\d{1,3}", "name": "[a-z]+"}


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
    assert gzip.decompress(path.read_bytes()).decode() == "x 1 0.100 0.100 é 1.000\n"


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
