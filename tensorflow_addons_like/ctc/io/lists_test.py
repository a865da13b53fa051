"""Files of hotwords and patterns: the stated forms, and errors for the others."""

import re

import pytest

from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc import io
from tests.support.saved_text import SAVED, write

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    "text",
    [
        "new york\t2.5\n\nskomer\nel nino\t-1",
        "# Places\n new york\t\t2,5\n\tskomer \nel nino\t-1\t",
        "Phrase;Weight\nnew york;2,5\nskomer;\nel nino;-1",
        '"new york","2,5"\n"skomer",\nel nino,-1',
        'Weight,Term,Note\n"2,5","new\nyork",x\n,skomer\n-1,el nino,',
        "phrase,weight\nnew york,2.5\nskomer\nphrase,weight\nel nino,-1",
        "new\xa0york :2.5\nskomer\nel nino:-1",
    ],
)
def test_hotwords(tmp_path, text, save):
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


@pytest.mark.parametrize(
    ("text", "labels", "expected"),
    [
        ("Top 40\ncormorant", "a", {"Top 40": None, "cormorant": None}),
        ("Top 40\ncormorant\t3", "a", {"Top 40": None, "cormorant": 3}),
        ("Top 40\ncormorant,3", "a", {"Top 40": None, "cormorant": 3}),
        ("Top 40 2\ncormorant 3", "a", {"Top 40": 2, "cormorant": 3}),
        ("ferry\xa02\n北京\u30003", "a", {"ferry": 2, "北京": 3}),
        ("Office 365\nTop 40", ["a", "<0x36>"], {"Office": 365, "Top": 40}),
        ("Office 365\nTop 40", ["a", "▁6"], {"Office 365": None, "Top 40": None}),
    ],
)
def test_a_last_number_is_a_weight_only_if_every_line_has_one(
    tmp_path, text, labels, expected
):
    reading = "part of the phrase" if None in expected.values() else "a weight"
    with pytest.warns(UserWarning, match=f"line 1: .* is taken as {reading}"):
        found = io.read_hotwords(write(tmp_path / "h", text), labels=list(labels))
    assert found == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"Top 40"\nTop 10\t', {"Top 40": None, "Top 10": None}),
        ("Windows 11,3\nferry,2", {"Windows 11": 3, "ferry": 2}),
        ("北京：3\n上海，2", {"北京": 3, "上海": 2}),
        ("ferry, 2\nTop 40: 3", {"ferry": 2, "Top 40": 3}),
        ("1,000 Islands\nJohn 3:16", {"1,000 Islands": None, "John 3:16": None}),
        ("Acme, Inc.\nuser_id", {"Acme, Inc.": None, "user_id": None}),
        ('"a, b, c"\n"usb_usb",2\nx,y\t', {"a, b, c": None, "usb_usb": 2, "x,y": None}),
        ('phrase\tweight\n"Al" Jones\t2', {'"Al" Jones': 2}),
        ("Phrase,Price,Weight\nVoltix,49.99,", {"Voltix": None}),
    ],
)
def test_marks_and_numbers_that_belong_to_a_phrase(tmp_path, text, expected):
    assert io.read_hotwords(write(tmp_path / "h", text), labels=["a"]) == expected


def test_underscores_are_nemos_unless_the_labels_write_them(tmp_path):
    path = write(tmp_path / "h", "user_id\nnvidia_envidia")
    assert list(io.read_hotwords(path, labels=["a", "_"])) == path.read_text().split()
    with pytest.raises(ValueError, match="line 1: 'user_id' looks like NeMo's form"):
        io.read_hotwords(path, labels=["a"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\thigh", "line 1: the weight 'high' is not a number"),
        ("Product\tPrice\nVoltix\t49.99", "line 1: the weight 'Price' is not"),
        ("Product,Price\nVoltix,49.99", "line 1: .* several phrases or columns"),
        ("Product;Price\nVoltix;49,99", "line 1: .* several phrases or columns"),
        ("Product, Price\nVoltix, 49.99", "line 2: .* but not every line does"),
        ("word,count\nthe,5120", "line 1: .* several phrases or columns"),
        ("cormorant, breakwater, ferry", "line 1: .* several phrases"),
        ("cormorant, ferry", "line 1: .* several phrases"),
        ("gull\ntern\ncormorant, breakwater, ferry", "line 3: .* several phrases"),
        ("北京、上海", "line 1: .* several phrases"),
        ("ferry\nNew York,3,new yolk", "line 2: .* several phrases or columns"),
        ("ferry\nParis, 1919", "line 2: .* but not every line does"),
        ("ferry,2\nRoute 1,000", "line 2: .* comma may come before a weight"),
        ("ميناء، سفينة، بحر", "line 1: .* several phrases"),
        ("usb_usb_u s b", "line 1: .* NeMo's form"),
        ("ferry\nnvidia_en vidia", "line 2: .* NeMo's form"),
        ("▁GO ▁HO ME :2.0", "line 1: .* sherpa's form"),
        ("x iǎo ài :2.0 #0.35 @小爱", "line 1: .* sherpa's form"),
        ('[\n"ferry",\n"gull"\n]', "line 1: .* JSON"),
        ('alice,2\n"saint\njohn",3', "line 2: .* runs past its line"),
        ("alice\t2\n\t3", "line 2: there is no phrase"),
    ],
)
@pytest.mark.parametrize("id", ["", "x\t"])
def test_other_forms_get_the_line_and_the_right_form(tmp_path, id, text, message):
    read = io.read_item_hotwords if id else io.read_hotwords
    path = write(tmp_path / "h", "\n".join(id + line for line in text.split("\n")))
    with pytest.raises(ValueError, match=f"{message}.*'New York<TAB>3'"):
        read(path, labels=["a", "_"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('phrase,weight\n"a\nb",1\nc,n/a', "line 4: the weight 'n/a' is not a number"),
        ("weight,phrase\n1,Smith, John", "line 2: 3 columns, where the header has 2"),
        ("alice\t1\nword\tboost\ncarol\t2", "line 1: .* is above the header"),
        ("alice\t1\nalice\t2", "line 2: 'alice' has another weight"),
    ],
)
def test_bad_tables(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        io.read_hotwords(write(tmp_path / "h", text))


def test_a_plain_list_is_no_list_for_items(tmp_path):
    with pytest.raises(ValueError, match="line 1: no line has both an id and a phrase"):
        io.read_item_hotwords(write(tmp_path / "h", "ferry\ncormorant"))


@pytest.mark.parametrize("cell", ["ferry, gull", "ferry|gull", '["ferry"]'])
def test_a_cell_is_no_list_of_phrases(tmp_path, cell):
    path = write(tmp_path / "h", f"id\thotwords\na\ttern\nb\t{cell}")
    with pytest.raises(ValueError, match=r"line 3: .* may be several phrases"):
        io.read_item_hotwords(path)
    assert cell in io.read_item_hotwords(write(path, f"id\tphrase\nb\t{cell}"))["b"]


def test_a_phrase_that_looks_like_a_header_drops_nothing(tmp_path):
    path = write(tmp_path / "h", "alice\nbob\nword boost\ncarol")
    assert list(io.read_hotwords(path)) == ["alice", "bob", "word boost", "carol"]
    with pytest.warns(UserWarning, match="line 3: 'word boost'"):
        assert io.read_vocabulary(path) == ["alice", "bob", "word", "boost", "carol"]


@pytest.mark.parametrize("text", ["Names\nword,boost\nbob,2", "Hotwords\nbob\t2"])
def test_a_skipped_title_is_named(tmp_path, text):
    with pytest.warns(UserWarning, match=f"line 1: '{text.split()[0]}' is skipped"):
        assert io.read_hotwords(write(tmp_path / "h", text)) == {"bob": 2}


def test_a_row_of_totals_is_skipped_but_not_the_word(tmp_path):
    path = write(tmp_path / "h", "alice\t2\nbob\t3,5\nTotal\t5,5")
    with pytest.warns(UserWarning, match="line 3: the row 'Total' is skipped"):
        assert io.read_hotwords(path) == {"alice": 2, "bob": 3.5}
    assert "Total" in io.read_hotwords(write(path, "alice\t2\nbob\t3\nTotal\t3"))


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    "text",
    [
        "n\tN\nw\tW\t",
        "n  N\nw W",
        'n,N\n"w","W",',
        "Fields\nPattern\tNote\tId\nN\tsmall\tn\nW\t\tw",
        'id,pattern,note\nn,"N","small, or not"\nw,W,a name :)',
        "id,pattern,note\nn,N\nw,W,",
        "id,pattern,\nn,N,\nw,W,",
        "pattern,id\nN,n\nW,w",
        ",Field,Regex\n0,n,N\n1,w,W",
        "Note; Pattern; Id\nsmall; N; n\n; W; w",
    ],
)
def test_patterns(tmp_path, text, save):
    expected = {"n": r"\d{1,3}(,\d+)*", "w": r"[],;(]\(\,x"}
    text = re.sub(r"\b[NW]\b", lambda name: expected[name[0].lower()], text)
    (tmp_path / "p").write_bytes(save(text))
    assert dict(io.read_patterns(tmp_path / "p")) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,pattern\nn,a+,a note", "line 2: 3 columns, where the header has 2"),
        ("id,pattern,\nn,a+,b+", "line 2: 3 columns, where the header has 2"),
        ("n,a+,a note", "line 1: give an id, a tab and a pattern, as 'year<TAB>"),
        ("n\ta+\ta note", "line 1: give an id"),
        ("id,note,pattern\nn,a note", "line 2: give an id"),
    ],
)
def test_no_other_cell_joins_a_pattern(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        io.read_patterns(write(tmp_path / "p", text))
