"""From labels to text and words."""

import pickle
import string

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import oracle


def decode(steps, extra=(), **options):
    labels = ["<blank>", *dict.fromkeys([*steps, *extra])]
    return ctc.Decoder(labels, **options).decode(oracle.speak(steps, labels))


def spans(hypothesis):
    return [(word.text, word.start, word.end) for word in hypothesis.words]


def test_labels_of_any_length_come_out_whole_and_in_order():
    steps = ["TH", "SIL", "é", "港", "👩‍🚀"]
    best = decode(steps)
    assert best.text == "".join(steps)
    assert [word.text for word in best.words] == steps


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ("|ab||c|", [("ab", 2, 5), ("c", 10, 11)]),
        (" ab  c ", [("ab", 2, 5), ("c", 10, 11)]),
        (["a", "<SPACE>", "b"], [("a", 0, 1), ("b", 4, 5)]),
        (["▁un", "do", "▁", "it", "▁"], [("undo", 0, 3), ("it", 6, 7)]),
        (["a", "▁", "▁", "b"], [("a", 0, 1), ("b", 6, 7)]),
        (["un", "do▁", "it▁"], [("undo", 0, 3), ("it", 4, 5)]),
        (["##n", "un", "##do", "it"], [("n", 0, 1), ("undo", 2, 5), ("it", 6, 7)]),
        (["caf", "Ã", "©", "Ġau"], [("café", 0, 5), ("au", 6, 7)]),
        (["▁a", "▁", "<0xE6>", "<0xB8>", "<0xAF>"], [("a", 0, 1), ("港", 4, 9)]),
        (["▁a", "<0xE6>", "▁b"], [("a\ufffd", 0, 3), ("b", 4, 5)]),
        (["<S>", "a", "|", "<unk>", "</s>"], [("a", 2, 3), ("<unk>", 6, 7)]),
    ],
)
def test_words_and_their_frames(steps, words):
    best = decode(list(steps))
    assert spans(best) == words
    assert best.text == " ".join(text for text, _, _ in words)


@pytest.mark.parametrize(
    ("steps", "text", "words"),
    [
        (
            "▁THE 你 好 ▁APP LE 世",
            "THE你好 APPLE世",
            "THE:0:1 你:2:3 好:4:5 APPLE:6:9 世:10:11",
        ),
        ("你 | 好 o k", "你 好ok", "你:0:1 好:4:5 ok:6:9"),
        ("▁你好 a", "你好a", "你:0:1 好:0:1 a:2:3"),
        ("▁a <0xE6> <0xB8> <0xAF> b", "a港b", "a:0:1 港:2:7 b:8:9"),
    ],
)
def test_each_character_of_an_unspaced_script_is_a_word(steps, text, words):
    best = decode(steps.split())
    assert best.text == text
    assert [":".join(map(str, word)) for word in spans(best)] == words.split()


def test_a_stream_waits_for_no_space_after_such_a_character():
    labels = ["", "|", "你", "好", "a"]
    stream = ctc.Decoder(labels).stream()
    partial = stream.feed(oracle.speak("你好a", labels))
    assert (partial.stable, partial.text) == ("你好", "你好a")
    assert [word.text for word in partial.new_words] == ["你", "好"]


def test_a_joiner_stands_between_the_labels_of_a_word():
    phones = ["h", "ə", "l", "oʊ"]
    assert decode(phones, joiner=" ").text == "h ə l oʊ"
    assert [word.text for word in decode(phones, joiner=" ").words] == phones
    best = decode([*phones, "|", "<s>", "ə", "|"], joiner="-", hotwords={"həloʊ": 5})
    assert (best.text, best.hotword_score) == ("h-ə-l-oʊ ə", 5)
    assert spans(best) == [("h-ə-l-oʊ", 0, 7), ("ə", 12, 13)]
    assert decode(["▁a", "<0xC3>", "<0xA9>"], joiner="+").text == "a+é"


@pytest.mark.parametrize("joiner", [" ", "-"])
def test_a_joined_text_streams_and_aligns(joiner):
    labels = ["", "|", "h", "oʊ"]
    decoder = ctc.Decoder(labels, joiner=joiner).with_options(blank=0)
    emissions = oracle.speak(["h", "oʊ", "|", "oʊ", "h"], labels)
    partial = decoder.stream().feed(emissions)
    assert (partial.stable, partial.text) == (
        f"h{joiner}oʊ",
        f"h{joiner}oʊ oʊ{joiner}h",
    )
    assert decoder.align(emissions, partial.text).score > -0.1


def test_auto_prefers_pieces_then_a_space_then_a_bar():
    for labels, boundary in (("| ▁a", "▁"), ("| a", " "), ("|a", "|"), ("a_", None)):
        names = ["", *labels[:-2], labels[-2:]] if "▁" in labels else ["", *labels]
        assert ctc.Decoder(names).options["word_boundary"] == boundary


@pytest.mark.parametrize(
    ("steps", "extra", "options", "text"),
    [
        (["a", "▁", "b", " ", "a"], [], {}, "a▁b a"),
        (["a", "<space>", "b", "|", "a"], [], {}, "a b|a"),
        (["a", "|", "b"], string.punctuation, {}, "a|b"),
        (["a", "|", "b"], [*string.punctuation, "[UNK]"], {}, "a b"),
        (["a", "|", "b"], "'-.,;:!?\"()", {}, "a b"),
        (["har@@", "bo@@", "ur", "<unk>", "##", "##x"], [], {}, "harbour <unk> ## ##x"),
        (["▁a", "@@", "▁@@"], [], {}, "a@@ @@"),
        (["_the", "_ear", "n", "ing", "s"], [], {"word_boundary": "_"}, "the earnings"),
        (["a_", "b", "_", "c_d"], [], {"word_boundary": "_"}, "a b c_d"),
        (["un", "do</w>", "it</w>"], [], {"word_boundary": "</w>"}, "undo it"),
        (["a", "sp", "spn"], [], {"word_boundary": "sp"}, "a spn"),
        (["a", "|", "||"], [], {"word_boundary": "|"}, "a ||"),
    ],
)
def test_what_parts_the_words(steps, extra, options, text):
    labels = ["<ctc>", *dict.fromkeys([*steps, *extra])]
    decoder, emissions = ctc.Decoder(labels, **options), oracle.speak(steps, labels)
    assert decoder.decode(emissions).text == text
    assert pickle.loads(pickle.dumps(decoder)).decode(emissions).text == text


@pytest.mark.parametrize(
    ("pieces", "marker"),
    [("_the _ca _cu t _sat", "_"), ("the ca@@ cu@@ t sat", "@@")],
)
def test_words_are_matched_through_any_marker(pieces, marker):
    the, ca, cu, t, sat = pieces.split()
    labels = ["", the, ca, cu, t, sat]
    emissions = oracle.speak([the, {cu: 0.6, ca: 0.4}, t, sat], labels)
    decoder = ctc.Decoder(labels, word_boundary=marker)
    assert decoder.decode(emissions).text == "the cut sat"
    for options in (
        {"lm": oracle.word_model(), "lm_weight": 0.5},
        {"vocabulary": ["the", "cat", "sat"]},
        {"hotwords": {"cat": 3}},
        {"pattern": r"\w+ cat \w+"},
    ):
        assert decoder.with_options(**options).decode(emissions).text == "the cat sat"
    words = decoder.align(emissions, "the cat sat").words
    assert [word.start for word in words] == [0, 2, 6]


def test_a_saved_decoder_keeps_the_scheme_that_it_had():
    """The file is from 0.1.0, where each of these had a separator."""
    with open("tests/decoder/testdata/v2/separators.pickle", "rb") as file:
        cases = pickle.load(file)
    assert [text for _, _, text in cases] == ["a b", "a b<space>a", "a_b a", "a@@ b"]
    for decoder, steps, text in cases:
        emissions = oracle.speak(steps, decoder.labels)
        assert decoder.decode(emissions).text == text
        again = pickle.loads(pickle.dumps(decoder.with_options(beam_width=3)))
        assert again.decode(emissions).text == text


def test_a_given_boundary_wins():
    assert decode(list("a_b|c"), word_boundary="_").text == "a b|c"
    assert len(decode(list("a|b"), word_boundary=None).words) == 3


def test_one_hypothesis_break_does_not_leak_into_another():
    labels = ["", "▁a", "▁", "b", "c"]
    emissions = oracle.speak(["▁a", {"▁": 0.6, "c": 0.4}, "b"], labels)
    found = ctc.Decoder(labels).decode_nbest(emissions, 2)
    assert [spans(h) for h in found] == [[("a", 0, 1), ("b", 4, 5)], [("acb", 0, 5)]]


@pytest.mark.parametrize(
    ("labels", "blank", "index"),
    [
        (["<pad>", "a", "<BLK>"], None, 2),
        (["[PAD]", "<blank>", ""], None, 2),
        (["a", "[PAD]"], None, 1),
        (["<pad>", "a", "b"], 2, 2),
        (["<pad>", "a", "b"], -2, 1),
    ],
)
def test_which_label_is_the_blank(labels, blank, index):
    decoder = ctc.Decoder(labels, blank=blank)
    assert decoder.options["blank"] == index
    assert decoder.decode(np.eye(len(labels))[[index]]).labels == []


def test_a_vocabulary_mapping_gives_the_order():
    assert ctc.Decoder({"b": 2, "<pad>": 0, "a": 1}).labels == ["<pad>", "a", "b"]


@pytest.mark.parametrize(
    ("labels", "options", "error", "cause"),
    [
        (["-", "_", "a"], {}, ValueError, "no label is the blank"),
        (["", "a"], {"blank": 2}, ValueError, "out of range for 2 classes"),
        ([], {}, ValueError, "no classes"),
        (["", "a"], {"word_boundary": "|"}, ValueError, "neither a label"),
        (["", "\ud800"], {}, ValueError, "not valid Unicode"),
        ({"": 0, "a": 2}, {}, ValueError, "from 0 on"),
        (["", 1], {}, TypeError, "must be a string"),
        ({"", "a"}, {}, TypeError, "order of the classes"),
    ],
)
def test_bad_labels(labels, options, error, cause):
    with pytest.raises(error, match=cause):
        ctc.Decoder(labels, **options)
