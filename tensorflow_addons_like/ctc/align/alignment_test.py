import itertools
import pickle

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc import _native
from tensorflow_addons_like.ctc.align import _alignment
from tests.support.spoken_frames import (
    LETTERS,
    SCHEMES,
    log_softmax,
    random_words,
    speak,
    starts,
    times,
)

pytestmark = pytest.mark.filterwarnings("error")

DECODER = ctc.Decoder(LETTERS)


@pytest.fixture
def effort(monkeypatch):
    monkeypatch.setattr(_alignment, "_EFFORT", _native.AlignmentEffort())
    return _alignment._EFFORT


@pytest.mark.parametrize("scheme", SCHEMES.values(), ids=SCHEMES)
@pytest.mark.parametrize("frames", [0, 1, 3, 5])
def test_equals_exhaustive_search(scheme, frames):
    spellings = list(scheme.values())
    decoder = ctc.Decoder(list(scheme))
    rng = np.random.default_rng(frames)
    emissions = log_softmax(rng.normal(0, 2, (frames, len(scheme))))
    best = {}
    for path in itertools.product(range(len(scheme)), repeat=frames):
        text = "".join(spellings[label] for label, _ in itertools.groupby(path))
        text = " ".join(text.split())
        score = emissions[range(frames), path].sum() if frames else 0
        best[text] = max(best.get(text, (-np.inf,)), (score, path))
    for text, (score, path) in best.items():
        result = decoder.align(emissions, text, strict=True)
        found = [decoder.options["blank"]] * frames
        for label, token in zip(result.labels, result.tokens, strict=True):
            found[token.start : token.end] = [label] * (token.end - token.start)
        assert (result.text, tuple(found)) == (text, path)
        assert result.score == pytest.approx(score, abs=1e-4)


def test_agrees_with_decoding():
    emissions = speak(" it's a  hill ", noise=1.5)
    decoded = DECODER.decode(emissions)
    aligned = DECODER.align(emissions, decoded.text)
    assert times(aligned) == times(decoded)
    assert aligned.labels == decoded.labels
    assert [word.confidence for word in aligned.words] == pytest.approx(
        [word.confidence for word in decoded.words], abs=1e-5
    )
    assert pickle.loads(pickle.dumps(aligned)) == aligned


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("hello world", "“Hello, WORLD!”"),
        ("don't go", "Don’t go..."),
        ("yes sir", "'Yes, sir'"),
        ("'tis so", "'Tis so"),
        ("cafe naive", "Café nai\u0308ve"),
        ("strasse oeuvre", "Straße Œuvre"),
        ("usa now", "U.S.A. (now)"),
    ],
)
@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_words_come_back_as_written(said, written, case):
    decoder = ctc.Decoder(list(map(case, LETTERS)))
    result = decoder.align(speak(said), f"\ufeff {written}\r\n", strict=True)
    first, second = written.split()
    space = 2 * said.index(" ")
    assert result.text == written
    assert times(result) == [
        (first, 0, space - 1),
        (second, space + 2, 2 * len(said) - 1),
    ]
    assert result.score > -0.1


@pytest.mark.parametrize("said", ["well known", "wellknown"])
def test_a_hyphen_may_be_a_break(said):
    result = DECODER.align(speak(said), "well-known")
    assert times(result) == [("well-known", 0, 2 * len(said) - 1)]
    assert result.score > -0.1


def test_labels_with_capitals_and_punctuation_are_used():
    labels = ["", " ", "a", "A", "b", "."]
    result = ctc.Decoder(labels).align(speak("aa ab", labels), "Aa, aB.")
    assert [token.text for token in result.tokens] == list("Aa ab.")


def test_bytes_spell_only_what_pieces_cannot():
    labels = ["", "▁tea", "▁", *(f"<0x{byte:02X}>" for byte in range(256))]
    said = ["▁tea", "▁", "<0xE8>", "<0x8C>", "<0xB6>"]
    result = ctc.Decoder(labels).align(speak(said, labels), "Tea, 茶!")
    assert [token.text for token in result.tokens] == said
    assert times(result) == [("Tea,", 0, 1), ("茶!", 4, 9)]


def test_a_byte_level_model_writes_the_case_of_its_pieces():
    labels = ["", "Ġ", "af", "a", "A", "c", "C", "Ã", "©"]
    said = ["c", "af", "Ã", "©"]
    assert ctc.Decoder(labels).align(speak(said, labels), "CAFÉ").score > -0.1


def test_each_character_of_an_unspaced_script_is_a_word():
    labels = ["", "港", "口", "o", "k"]
    result = ctc.Decoder(labels).align(speak("港口ok", labels), "「港口」ok")
    assert times(result) == [("「港", 0, 1), ("口」", 2, 3), ("ok", 4, 7)]


@pytest.mark.parametrize("extra", [[], ["|"], ["▁a"]])
def test_characters_are_words_whatever_else_the_labels_hold(extra):
    labels = ["", *"今日は晴れも", *extra]
    text = "今日は晴れ。5日も晴れ。"
    result = ctc.Decoder(labels).align(speak("今日は晴れ_日も晴れ", labels), text)
    assert [word.text for word in result.words] == list(text)
    assert [word.text for word in result.words if not word.aligned] == list("。5。")
    assert result.score > -0.1


@pytest.mark.parametrize(
    ("said", "text", "words"),
    [
        ("我 用 ▁PY THON 写", "我用Python写", "我:0:1 用:2:3 Python:4:7 写:8:9"),
        ("▁你 ▁好", "你好", "你:0:1 好:2:3"),
        ("你 | 好", "你好", "你:0:1 好:4:5"),
        ("| 你 好", "你 好", "你:2:3 好:4:5"),
        ("你 ##好 吗", "你好吗", "你:0:1 好:2:3 吗:4:5"),
        ("你▁ 好▁", "你好", "你:0:1 好:2:3"),
        ("▁我们 喜欢", "我们喜欢", "我:0:1 们:0:1 喜:2:3 欢:2:3"),
        ("| \u095b र", "\u095bर,", "\u095bर,:2:5"),
        ("| \u095b र", "\u091c\u093cर,", "\u091c\u093cर,:2:5"),
        ("| ك ت ب", "كـتـب", "كـتـب:2:7"),
        ("| e \u0301 | é", "é e\u0301", "é:2:5 e\u0301:8:9"),
        ("| \u1112 \u1161", "하", "하:2:5"),
        ("| ı s", "Is", "Is:2:5"),
        ("が は", "か\u3099は", "か\u3099:0:1 は:2:3"),
    ],
)
def test_any_labels_that_write_a_text_align_it(said, text, words):
    labels = ["", *dict.fromkeys(said.split())]
    result = ctc.Decoder(labels).align(speak(said.split(), labels), text, strict=True)
    assert [":".join(map(str, word)) for word in times(result)] == words.split()
    assert result.score > -0.1


def test_no_label_reaches_across_a_space():
    labels = ["", "T", "H", "TH"]
    result = ctc.Decoder(labels).align(speak(["TH", "TH"], labels), "T H TH")
    assert [token.text for token in result.tokens] == ["T", "H", "TH"]


def test_unspellable_words_take_the_speech_in_their_gap():
    emissions = speak("in nineteen ten then")
    result = DECODER.align(emissions, "in 1910 then")
    assert times(result) == [("in", 0, 3), ("1910", 6, 29), ("then", 32, 39)]
    assert [word.aligned for word in result.words] == [True, False, True]
    assert times(DECODER.align(emissions, "42 19 10 then"))[:3] == [
        ("42", 0, 3),
        ("19", 6, 21),
        ("10", 24, 29),
    ]
    assert times(DECODER.align(emissions, "1910")) == [("1910", 0, 39)]
    with pytest.raises(ValueError, match="cannot spell '1910', word 1"):
        DECODER.align(emissions, "in 1910 then", strict=True)


def test_a_gap_between_pieces():
    labels = ["", "▁in", "▁ten", "▁the", "n"]
    emissions = speak(["▁in", "▁ten", "n", "▁ten", "▁the", "n"], labels)
    result = ctc.Decoder(labels).align(emissions, "in 1010 then")
    assert times(result) == [("in", 0, 1), ("1010", 2, 7), ("then", 8, 11)]
    assert result.score > -0.1


def test_lone_punctuation_takes_no_time():
    result = DECODER.align(speak("__a b"), "— a — b !", strict=True)
    assert times(result) == [
        ("—", 4, 4),
        ("a", 4, 5),
        ("—", 5, 5),
        ("b", 8, 9),
        ("!", 9, 9),
    ]


def test_free_ends():
    emissions = speak("so then the hat is his")
    result = DECODER.align(emissions, "the hat", free_ends=True)
    assert times(result) == [("the", 16, 21), ("hat", 24, 29)]
    assert result.score > -0.1
    unexpected = DECODER.align(emissions, "the hat")
    assert times(unexpected) == times(result)
    assert unexpected.score < -100


def test_errors():
    with pytest.raises(ValueError, match="at least 3 frames, but there are 2"):
        DECODER.align(speak("a"), "aa")
    with pytest.raises(ValueError, match="axes look swapped"):
        DECODER.align(speak("abc").T, "a")
    with pytest.raises(TypeError, match="text must be a string"):
        DECODER.align(speak("a"), b"a")
    emissions = speak("abc")
    emissions[4, 1] = np.nan
    with pytest.raises(ValueError, match="frame 4"):
        DECODER.align(emissions, "abc")


def test_a_label_of_probability_zero_is_a_last_resort():
    result = DECODER.align(np.exp(speak("a b c")).round(), "a x c")
    assert result.score == -np.inf
    assert [word.confidence for word in result.words] == [1, 0, 1]
    assert result.words[2].start == 8


@pytest.mark.parametrize("noise", [2.5, 3.5, 5])
def test_the_band_finds_the_best_path(effort, noise):
    words = random_words(100, seed=1) * 3
    said = " ".join(words[:120]) + "_" * 500 + " " + " ".join(words[120:])
    emissions = speak(said, noise=noise)
    effort.exact_cells = 0
    banded = DECODER.align(emissions, " ".join(words))
    effort.exact_cells = 2**62
    assert banded == DECODER.align(emissions, " ".join(words))


def test_the_band_widens_until_a_dense_text_fits(effort):
    effort.exact_cells = 0
    text = "ab" * 1000
    emissions = np.concatenate([speak("c" * 1000)[:1000], speak("_" * 500)])
    result = DECODER.align(emissions, text)
    assert [token.start for token in result.tokens] == list(range(2000))


def test_says_when_the_search_was_cut_short(effort):
    effort.exact_cells = effort.cells_per_frame = 0
    logits = np.zeros((6000, len(LETTERS)), np.float32)
    logits[:, 0] = np.linspace(2, 9, len(logits))
    with pytest.warns(UserWarning, match="a better alignment may exist"):
        DECODER.align(logits, "abc" * 600)


def test_speech_that_the_text_lacks_displaces_nothing():
    words = random_words(300, seed=2)
    emissions = speak(" ".join(words), noise=2.5)
    text = " ".join(words[:100] + words[200:])
    with pytest.warns(UserWarning, match="speech that the text lacks"):
        result = DECODER.align(emissions, text)
    expected = starts(words)
    assert [word.start for word in result.words] == pytest.approx(
        expected[:100] + expected[200:], abs=2
    )
    with pytest.raises(ValueError, match="speech that the text lacks"):
        DECODER.align(emissions, text, strict=True)
    marked = DECODER.align(emissions, " ".join([*words[:100], "*", *words[200:]]))
    assert marked.words[101:] == result.words[100:]


def test_a_text_stays_whole_though_its_sentences_are_spoken_twice():
    words = random_words(60, seed=6)
    other = random_words(120, seed=7)
    before = words[:20] + other[:40] + words[20:40] + other[40:80]
    said = before + words + other[80:] + words[40:]
    result = DECODER.align(speak(" ".join(said)), " ".join(words), free_ends=True)
    assert [word.start for word in result.words] == starts(said)[len(before) :][:60]


def test_text_that_the_audio_lacks_is_marked():
    words = random_words(300, seed=3)
    said = words[:100] + words[200:]
    with pytest.warns(UserWarning, match="audio lacks words 100 to 199"):
        result = DECODER.align(speak(" ".join(said)), " ".join(words))
    assert [word.text for word in result.words] == words
    assert [word.start for word in result.words if word.aligned] == starts(said)


@pytest.mark.parametrize("noise", [0, 3])
@pytest.mark.parametrize(("first", "count"), [(0, 10), (40, 10), (40, 300), (50, 30)])
def test_a_replaced_passage_is_marked(first, count, noise):
    said = random_words(count + 50, seed=8)
    written = [*said[:first], *random_words(count, seed=9), *said[first + count :]]
    emissions = speak(" ".join(said), noise=noise)
    with pytest.warns(UserWarning, match="are not what frames") as caught:
        result = DECODER.align(emissions, " ".join(written))
    assert len(caught) == 1
    marked = [i for i, word in enumerate(result.words) if not word.aligned]
    assert marked == list(range(marked[0], marked[-1] + 1))
    assert (marked[0], marked[-1]) == pytest.approx((first, first + count - 1), abs=1)
    for i, start in enumerate(starts(said)):
        if not first - 2 < i < first + count + 1:
            assert result.words[i].start == pytest.approx(start, abs=2)
    with pytest.raises(ValueError, match="are not what frames"):
        DECODER.align(emissions, " ".join(written), strict=True)


def test_a_few_wrong_words_only_lose_their_confidence():
    said = random_words(40, seed=8)
    written = [*said[:20], "quite", "another", "thing", *said[23:]]
    result = DECODER.align(speak(" ".join(said)), " ".join(written), strict=True)
    assert all(word.aligned for word in result.words)
    assert result.words[21].confidence < 1e-6


def test_another_recordings_text_gets_no_second_search(monkeypatch):
    efforts, align = [], _native.align

    def note_effort(*arguments):
        efforts.append(arguments[-1].cells_per_frame)
        return align(*arguments)

    monkeypatch.setattr(_native, "align", note_effort)
    monkeypatch.setattr(_alignment, "_FIRST_CELLS", 0)
    emissions = speak(" ".join(random_words(1000, seed=4)))
    with pytest.warns(UserWarning, match="hardly matches"):
        DECODER.align(emissions, " ".join(random_words(900, seed=5)))
    assert efforts == [_alignment._FIRST_CELLS_PER_FRAME]


def test_says_when_the_text_is_another_recordings():
    emissions = speak(" ".join(random_words(60, seed=4)))
    with pytest.warns(UserWarning, match="hardly matches"):
        DECODER.align(emissions, " ".join(random_words(50, seed=5)))
