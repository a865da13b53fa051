"""How hotwords are spelled, weighed and written."""

import os
import pickle
import re
import signal
import string
import threading

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import oracle
from tests.support.oracle import LETTERS, speak

pytestmark = pytest.mark.filterwarnings("error")

MARKED = [*LETTERS, *"'.,-"]
A_TO_Z = ["", "|", "'", *string.ascii_uppercase]
BYTES = ["", "▁a", "▁", *(f"<0x{byte:02X}>" for byte in range(256))]
KUBERNETES = ctc.Hotword("Kubernetes", sounds_like=["koober netties"])


def decode(steps, hotwords, labels=MARKED, **options):
    decoder = ctc.Decoder(labels, hotwords=hotwords, **options)
    return decoder.decode(speak(steps, labels))


def in_bytes(text):
    return [f"<0x{byte:02X}>" for byte in text.encode()]


def spans(words):
    return [(word.text, word.start, word.end) for word in words]


def test_punctuation_ends_the_word():
    assert decode([{"c": 0.7, "k": 0.3}, *"ara."], ["kara"]).text == "kara."
    doubt = {"": 0.95, " ": 0.05}
    assert decode([*"kara", doubt, *", hi"], ["kara"]).text == "kara, hi"


@pytest.mark.parametrize(
    ("hotwords", "text", "score"),
    [
        ({"mail": 1}, "e-mail", 1),
        ({"don": 1, "don't": 10}, "don't don", 11),
        ({"don": 1, "don's": 10}, "don's don", 11),
        ({"a": 1, "b": 10, "a-b": 100, "a-b-c": 1000}, "a-b-c a-b", 1100),
        ({"e-mail": 1}, "e-mail, e mail, email", 1),
        ({"new york": 1}, "new, york", 0),
    ],
)
def test_marks_inside_a_listed_word_stay_part_of_it(hotwords, text, score):
    assert decode(text, hotwords).hotword_score == score


@pytest.mark.parametrize("seed", range(20))
def test_the_score_counts_every_occurrence(seed):
    rng = np.random.default_rng(seed)
    labels = ["", "▁", "▁a", "a", "b", "ab", ".", "b.", "A", "港"]
    hotwords = {"a": 1, "ab": 2, "a b": 4, "b a": -1, "港a": 3}
    emissions = oracle.random_emissions(rng, 30, len(labels))
    for found in ctc.Decoder(labels, hotwords=hotwords).decode_nbest(emissions, 5):
        units = re.findall(r"[ab]+|\S", found.text.lower())
        runs = [
            " ".join(units[i : i + n])
            for n in (1, 2)
            for i in range(len(units) - n + 1)
        ]
        expected = sum(hotwords.get(run.replace("港 ", "港"), 0) for run in runs)
        assert found.hotword_score == expected


@pytest.mark.parametrize(
    ("labels", "hotword", "said"),
    [
        (A_TO_Z, "Wi-Fi", "WI|FI"),
        (A_TO_Z, "Wi-Fi", "WIFI"),
        (A_TO_Z, "St. John", "ST|JOHN"),
        (A_TO_Z, "O’Brien", "O'BRIEN"),
        (A_TO_Z, "Nestlé", "NESTLE"),
        (A_TO_Z, "New\xa0York", "NEW|YORK"),
        (A_TO_Z, "Straße", "STRASSE"),
        (["", *" cafe\u0301"], "café", "cafe\u0301"),
        (["", *"cafeé\u0301"], "café", "cafe\u0301"),
        (["", *" \u1112\u1161\u11ab"], "한", "\u1112\u1161\u11ab"),
        (["", *" ıisparta"], "Isparta", "ısparta"),
        (["", *" ıibm"], "IBM", "ibm"),
        (["", *"wifi"], "Wi-Fi", "wifi"),
        (["", "▁你", "▁好"], "你好", ["▁你", "▁好"]),
        (BYTES, "école", ["▁a", "▁", *in_bytes("“École”")]),
        (BYTES, "香港", ["▁a", *in_bytes("在香港住")]),
    ],
)
def test_a_hotword_is_spelled_as_align_spells(labels, hotword, said):
    labels = list(dict.fromkeys(labels))
    assert decode(said, {hotword: 5}, labels).hotword_score == 5


def test_a_phrase_that_would_lose_a_spoken_sign_is_not_cut_short():
    with pytest.warns(UserWarning, match=r'such as "C\+\+"'):
        assert decode("c", ["C++"]).hotword_score == 0
    cure = ctc.Hotword("C++", sounds_like=["c plus plus"])
    assert decode("c in c plus plus", [cure]).text == "c in C++"
    with pytest.warns(UserWarning, match='such as "r2"'):
        decode("c", [ctc.Hotword("Artoo", sounds_like=["r2"])])


@pytest.mark.parametrize(
    ("hotwords", "said", "words"),
    [
        ([KUBERNETES], "a kubernetes", "a:0:1 Kubernetes:4:23"),
        ([KUBERNETES], "koober netties, a", "Kubernetes,:0:29 a:32:33"),
        ([KUBERNETES], "koober net", "koober:0:11 net:14:19"),
        ([KUBERNETES], "akubernetes", "akubernetes:0:21"),
        (["Kubernetes"], "kubernetes", "kubernetes:0:19"),
        ([ctc.Hotword("St. Jo", 1, ["saint jo"])], "saint jo", "St.:0:9 Jo:12:15"),
        ([ctc.Hotword("A B", 1, ["abcdef"])], "abcdef", "A:0:3 B:8:11"),
        ([ctc.Hotword("北京", 1, ["be jing"])], "be jing", "北:0:7 京:8:13"),
        (
            [ctc.Hotword("A"), ctc.Hotword("A B")],
            "a b a c",
            "A:0:1 B:4:5 A:8:9 c:12:13",
        ),
        ([ctc.Hotword("A B"), ctc.Hotword("B C")], "a b c", "A:0:1 B:4:5 c:8:9"),
    ],
)
def test_a_hotword_comes_out_as_written(hotwords, said, words):
    best = decode(said, hotwords)
    assert [":".join(map(str, word)) for word in spans(best.words)] == words.split()
    assert best.text.replace(" ", "") == "".join(word.text for word in best.words)
    assert "".join(token.text for token in best.tokens) == said


def test_a_sound_alike_is_favoured_and_keeps_its_confidence():
    best = decode([{"c": 0.7, "k": 0.3}, *"oober netties"], {KUBERNETES: 5})
    assert (best.text, best.hotword_score) == ("Kubernetes", 5)
    assert best.words[0].confidence == pytest.approx(0.3, abs=1e-3)


@pytest.mark.parametrize(
    ("labels", "said", "text", "options"),
    [
        (["", "▁a", "b.", "▁b"], ["▁a", "▁a", "b.", "▁b"], "a X. b", {}),
        (["", *"abc"], "cabc", "cXc", {}),
        (["", *"abc"], "cabc", "c X c", {"joiner": " "}),
        (BYTES, in_bytes("港ab。"), "港X。", {}),
    ],
)
def test_written_forms_in_other_schemes(labels, said, text, options):
    assert decode(said, [ctc.Hotword("X", 1, ["ab"])], labels, **options).text == text


def test_an_nbest_list_has_a_written_form_once():
    decoder = ctc.Decoder(LETTERS, hotwords=[ctc.Hotword("Kat", 1, ["cat"])])
    found = decoder.decode_nbest(speak([{"c": 0.5, "k": 0.3, "b": 0.2}, *"at"]), 2)
    assert [hypothesis.text for hypothesis in found] == ["Kat", "bat"]


@pytest.mark.parametrize("size", [1, 2, 7])
def test_a_stream_makes_only_written_forms_final(size):
    emissions = speak("a koober netties koober and kubernetes ")
    stream = ctc.Decoder(LETTERS).stream(hotwords=[KUBERNETES])
    partials = [
        stream.feed(emissions[i : i + size]) for i in range(0, len(emissions), size)
    ]
    best = stream.finish()
    del stream
    assert best.text == "a Kubernetes koober and Kubernetes" == partials[-1].stable
    assert [word for partial in partials for word in partial.new_words] == best.words
    assert all(best.text.startswith(partial.stable) for partial in partials)
    assert not any("netties" in partial.text for partial in partials)


def test_a_later_weight_reaches_a_phrases_sound_alikes():
    decoder = ctc.Decoder(LETTERS, hotwords={KUBERNETES: 5})
    emissions = speak("koober netties")
    same_list = decoder.with_options(hotwords={KUBERNETES: 5, "kubernetes": 9})
    for best in (
        decoder.decode(emissions, hotwords={"Kubernetes": 9}),
        same_list.decode(emissions),
        *decoder.decode_batch(
            [emissions], hotwords={"kubernetes": 2}, item_hotwords=[{"KUBERNETES": 9}]
        ),
    ):
        assert (best.text, best.hotword_score) == ("Kubernetes", 9)
    assert decoder.decode(emissions, hotwords={"netty": 9}).hotword_score == 5


def test_each_item_adds_its_own_hotwords():
    decoder = ctc.Decoder(LETTERS, hotwords={"a": 1, "b": 2})
    lists = [{"a": 100}, None, [ctc.Hotword("C", 400)], [], {"b": 0, "c": 0}]
    options = {"hotwords": {"b": 20, "c": 40}, "item_hotwords": lists}
    batch = [speak("a b c")] * len(lists)
    found = decoder.decode_batch(batch, **options)
    assert [best.hotword_score for best in found] == [160, 61, 421, 61, 1]
    assert [best.text[-1] for best in found] == list("ccCcc")
    assert [x[0].text for x in decoder.decode_batch_nbest(batch, 2, **options)] == [
        best.text for best in found
    ]
    with pytest.warns(UserWarning, match='item 1: .* such as "4"'):
        decoder.decode_batch(batch[:2], item_hotwords=[["a"], ["4"]])


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"item_hotwords": [None]}, ValueError, "1 lists, but the batch has 2 items"),
        (
            {"item_hotwords": ["a", "b"]},
            TypeError,
            "each of item_hotwords must be a list",
        ),
        ({"item_hotwords": {0: ["a"]}}, TypeError, "a list for each item"),
        ({"hotwords": [ctc.Hotword(" ", 1, ["a"])]}, ValueError, "form is empty"),
        ({"hotwords": [ctc.Hotword("a", np.nan)]}, ValueError, "finite"),
        ({"hotwords": [ctc.Hotword("a", 1, [2])]}, TypeError, "each of sounds_like"),
    ],
)
def test_bad_hotwords(options, error, cause):
    with pytest.raises(error, match=cause):
        ctc.Decoder(LETTERS).decode_batch([speak("a")] * 2, **options)


def test_bad_options():
    with pytest.raises(TypeError, match="sounds_like must be a list"):
        ctc.Hotword("a", sounds_like="b")
    with pytest.raises(TypeError, match='a number or "auto"'):
        ctc.Decoder(LETTERS, hotword_weight="high")


@pytest.mark.parametrize(
    "options",
    [
        {"hotwords": {"Wi-Fi": 2}, "joiner": ""},
        {"hotwords": {KUBERNETES: 3, "a": None}},
        {"hotwords": ["koober"], "hotword_weight": "auto"},
        {"joiner": "-"},
    ],
)
def test_a_copy_has_the_same_hotwords(options):
    decoder = ctc.Decoder(LETTERS, **options)
    emissions = speak("a koober netties")
    for copy in (
        pickle.loads(pickle.dumps(decoder)),
        ctc.Decoder(LETTERS, **decoder.options),
    ):
        assert copy.options == decoder.options
        assert copy.decode(emissions) == decoder.decode(emissions)


def test_a_hundred_lists_stay_compiled():
    decoder = ctc.Decoder(LETTERS)
    lists = [["a" * size, "b"] for size in range(1, 101)]
    compiled = list(map(decoder._compile, lists))
    assert all(decoder._compile(x) is y for x, y in zip(lists, compiled, strict=True))
    for size in range(600):
        decoder._compile({"a": size})
    assert decoder._compile(lists[0]) is not compiled[0]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_child_can_compile_whatever_the_parents_threads_were_doing():
    decoder, done = ctc.Decoder(LETTERS), threading.Event()
    lists = [{"a": weight} for weight in range(600)]
    batch = np.zeros((len(lists), 0, len(LETTERS)), np.float32)

    def churn():
        while not done.is_set():
            decoder.decode_batch(batch, item_hotwords=lists, num_threads=1)

    thread = threading.Thread(target=churn)
    thread.start()
    try:
        for _ in range(20):
            if (child := os.fork()) == 0:
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.alarm(30)
                os._exit(
                    decoder.decode(speak("a"), hotwords={"a": 5}).hotword_score != 5
                )
            assert os.waitpid(child, 0)[1] == 0
    finally:
        done.set()
        thread.join()


@pytest.mark.filterwarnings("ignore:the language model lacks")
@pytest.mark.parametrize("text", ["cat", "the cat sat", "a cat a cat"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"lm": oracle.word_model()},
        {"pattern": "[a-z ]+"},
        {"vocabulary": ["a", "the", "cat", "sat"]},
        {"lexicon": {x: [list(x)] for x in ["a", "the", "cat", "sat"]}},
    ],
    ids=lambda options: "".join(options),
)
def test_a_penalty_is_weighed_against_labels_however_certain(text, options):
    decoder, emissions = ctc.Decoder(oracle.LETTERS, **options), oracle.speak(text)
    assert "cat" not in decoder.decode(emissions, hotwords={"cat": -100}).text.split()
    assert decoder.decode(emissions, hotwords={"cat": -3}).text == text
