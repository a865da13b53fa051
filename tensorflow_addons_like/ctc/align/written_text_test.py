"""Texts as people have them: with figures, notes and cues, or too long or short."""

import itertools

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tensorflow_addons_like.ctc.spoken._forms import SpokenForms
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
ENGLISH = DECODER.with_options(language="en")
DIGITS = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
]


def said_by(word, said):
    return said[word.start // 2 : (word.end + 1) // 2]


def lines(tmp_path, texts):
    (tmp_path / "lines.txt").write_text("\n".join(texts))
    return ctc.io.read_script(tmp_path / "lines.txt", keep_lines=True)


@pytest.mark.parametrize("scheme", SCHEMES.values(), ids=SCHEMES)
@pytest.mark.parametrize("seed", range(12))
def test_notes_score_as_the_best_text_without_brackets(scheme, seed):
    rng, decoder = np.random.default_rng(seed), ctc.Decoder(list(scheme))
    emissions = log_softmax(rng.normal(0, 1.5, (14, len(scheme))))
    words = rng.choice(["a", "ab" if "b" in "".join(scheme) else "aa"], 4)
    is_note = rng.permutation([True, True, False, seed % 2])
    text = " ".join(
        f"[{x}]" if note else x for x, note in zip(words, is_note, strict=True)
    )
    choices = [
        (x, "") if note else (x,) for x, note in zip(words, is_note, strict=True)
    ]
    best = max(
        decoder.align(emissions, " ".join(x)).score for x in itertools.product(*choices)
    )
    assert decoder.align(emissions, text).score == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize("pieces", [[], ["▁", "▁t", "▁one", "teen", "ty", "e▁t"]])
@pytest.mark.parametrize("text", ["2", "a 19 b", "$5 now", "at 1905", "10 20", "0.5%"])
def test_a_number_scores_as_its_best_reading(text, pieces):
    labels = ["", *(pieces or [" "]), *LETTERS[2:]]
    emissions = log_softmax(np.random.default_rng(0).normal(0, 1.5, (50, len(labels))))
    words, decoder = text.split(), ctc.Decoder(labels)
    entries = SpokenForms("en").of_words(words)
    by_word = [
        ["-".join(" ".join(x).split()) for x in itertools.product(*(entry or [[word]]))]
        for word, entry in zip(words, entries, strict=True)
    ]
    best = max(
        decoder.align(emissions, " ".join(x)).score for x in itertools.product(*by_word)
    )
    result = decoder.with_options(language="en").align(emissions, text, strict=True)
    assert result.score == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize("decoder", [DECODER, ENGLISH])
@pytest.mark.parametrize("stray", ["", "s "])
def test_a_year_after_a_pause_takes_its_speech_alone(decoder, stray):
    said = f"that was all {stray}{'_' * 500}nineteen ninety{'_' * 100} was hard"
    result = decoder.align(speak(said), "That was all. 1990 was hard.")
    assert said_by(result.words[3], said) == "nineteen ninety"
    assert result.words[3].aligned == (decoder is ENGLISH)


@pytest.mark.parametrize("decoder", [DECODER, ENGLISH])
def test_numbers_in_a_row_each_take_their_own_words(decoder):
    spoken = ["seven", "twenty eight", "four one two", "sixteen"]
    said = f"go {spoken[0]} {spoken[1]} {'_' * 99}{spoken[2]} {spoken[3]} stop"
    result = decoder.align(speak(said), "go 7 28 412 16 stop")
    assert [said_by(x, said) for x in result.words[1:-1]] == spoken


def test_a_number_beside_a_free_end_leaves_the_other_speech():
    said = f"{' '.join(random_words(60, seed=0))} {'_' * 40}nineteen ninety was hard"
    result = DECODER.align(speak(said), "1990 was hard", free_ends=True)
    assert said_by(result.words[0], said) == "nineteen ninety"


def test_the_groups_of_one_number_share_its_sound():
    result = ENGLISH.align(
        speak("pay one million now"), "pay 1 000 000 now", strict=True
    )
    assert all(word.aligned for word in result.words)
    assert (result.words[1].start, result.words[3].end) == (8, 29)
    assert result.confidence > 0.9


def test_labels_with_digits_may_still_write_words():
    labels = [*LETTERS, *"0123456789"]
    for said in ("a ten b", "a 10 b"):
        result = ctc.Decoder(labels, language="en").align(speak(said, labels), "a 10 b")
        assert said_by(result.words[1], said) == said[2:-2]


def test_a_lexicon_pronounces_the_readings():
    labels = ["", "|", "T", "EH", "IH", "N"]
    lexicon = {"ten": [["T", "EH", "N"], ["T", "IH", "N"]], "in": [["IH", "N"]]}
    lexicon |= {"one": [["N"]], "oh": [["EH"]]}
    decoder = ctc.Decoder(labels, lexicon=lexicon, language="en")
    result = decoder.align(
        speak(["IH", "N", "|", "T", "IH", "N"], labels), "in 10", strict=True
    )
    assert times(result) == [("in", 0, 3), ("10", 6, 11)]
    assert result.score > -0.1


@pytest.mark.parametrize("decoder", [DECODER, ENGLISH])
def test_a_number_of_a_thousand_digits(decoder):
    digits = np.random.default_rng(0).integers(0, 10, 1000)
    spoken = " ".join(DIGITS[x] for x in digits)
    said = f"pi {spoken} end"
    result = decoder.align(speak(said), f"pi {''.join(map(str, digits))} end")
    assert said_by(result.words[1], said) == spoken


def test_a_long_text_of_numbers_that_are_not_said_the_likeliest_way():
    numbers = np.random.default_rng(0).integers(1000, 10_000, 400)
    numbers[:200] = 1111  # So the text is not spread evenly over the speech.
    spoken = [" ".join(DIGITS[int(c)] for c in str(x)) for x in numbers]
    result = ENGLISH.align(speak(" ".join(spoken)), " ".join(map(str, numbers)))
    assert [word.start for word in result.words] == starts(spoken)


def test_notes_and_names_take_no_time():
    said = "are you ready ____yes i am"
    text = (
        "HOST: Are you ready? [door slams]\nSpeaker 2: Yes I am. [laughter] (Музыка 1)"
    )
    result = DECODER.align(speak(said), text, strict=True)
    assert [said_by(x, said) for x in result.words if x.start < x.end] == said.replace(
        "_", ""
    ).split()
    assert all(x.aligned == (x.start < x.end) for x in result.words)
    assert result.words[6].start == result.words[8].start  # A name opens its turn.
    assert result.confidence > 0.9


def test_a_note_that_was_spoken_takes_its_time():
    said = "note he left in ninety and so on"
    result = DECODER.align(speak(said), "Note: he [coughs] left (in 90) and so on")
    assert [said_by(x, said) for x in result.words if x.start < x.end] == said.split()


def test_a_long_row_of_notes():
    result = DECODER.align(
        speak("go on"), f"go {'[a door slams] ♪ ' * 40} on", strict=True
    )
    assert [x[:3] for x in result.words if x.start < x.end] == [
        ("go", 0, 3),
        ("on", 6, 9),
    ]


@pytest.mark.parametrize("unspoken", [[0], [2], [5], [0, 1, 2, 3, 4], [1, 2, 3, 4, 5]])
def test_a_cue_that_was_not_spoken_displaces_nothing(tmp_path, unspoken):
    cues = ["good day", "who", "is it 12", "come in", "thanks", "bye"]
    said = " ".join(x for i, x in enumerate(cues) if i not in unspoken).replace(
        "12", "twelve"
    )
    said = f"_ {said}"
    with pytest.warns(UserWarning, match=f"^not spoken: line {unspoken[0] + 1}"):
        result = DECODER.align(speak(said), lines(tmp_path, cues))
    assert [said_by(x, said) for x in result.words if x.start < x.end] == said.split()[
        1:
    ]
    with pytest.raises(ValueError, match="not spoken: line"):
        ENGLISH.align(speak(said), lines(tmp_path, cues), strict=True)


@pytest.mark.parametrize(
    ("pause", "expected"),
    [
        (100, ["[Music]", "HOST: Good day.", "[Applause]", "ANNA: Thanks."]),
        (0, ["[Music] HOST: Good day. [Applause]", "ANNA: Thanks."]),
    ],
)
def test_a_name_opens_its_cue_after_a_note(pause, expected):
    said = "_" * pause + "good day " + "_" * pause + "thanks"
    text = "[Music]\nHOST: Good day.\n[Applause]\nANNA: Thanks."
    result = DECODER.align(speak(said), text)
    cues = [
        x.split("\n")
        for x in ctc.io.format_result(result, "srt", frame_rate=50).split("\n\n")
    ]
    assert [" ".join(cue[2:]) for cue in cues[:-1]] == expected
    clocks = [x for cue in cues[:-1] for x in cue[1].split(" --> ")]
    assert clocks == sorted(clocks)
    assert float(clocks[-2][6:].replace(",", ".")) == round(result.times(50)[-1][0], 3)


def test_each_unspoken_cue_is_reported_once(tmp_path):
    cues = ["[music]", "good day", "who is it", "come in", "thanks", "♪", "1990", "bye"]
    with pytest.warns(UserWarning) as caught:
        result = DECODER.align(speak("good day thanks bye"), lines(tmp_path, cues))
        ctc.io.format_result(result, "srt", frame_rate=50)
    assert [str(x.message) for x in caught] == [
        "not spoken: line 3 to line 4, line 7",
        "only notes or signs, not spoken: line 1, line 6",
    ]
    with pytest.warns(UserWarning, match="only notes or signs"):
        DECODER.align(speak("good day"), lines(tmp_path, cues[:2]), strict=True)


@pytest.mark.parametrize("first", [0, 3000, 5900])
def test_the_recording_may_be_any_part_of_a_long_text(first):
    words = random_words(6000, seed=1)
    said = words[first : first + 100]
    for i in (0, 1, 2, -3, -2, -1):  # No anchor reaches the ends.
        said[i] = "q" + said[i][1:] if len(said[i]) > 3 else said[i]
    with pytest.warns(UserWarning, match="the audio lacks words"):
        result = DECODER.align(speak(" ".join(said)), " ".join(words))
    spoken = [i for i, x in enumerate(result.words) if x.aligned or x.start < x.end]
    assert spoken == list(range(first, first + 100))
    assert [result.words[i].start for i in spoken] == pytest.approx(starts(said), abs=2)


@pytest.mark.parametrize("seed", range(5))
def test_words_keep_their_times_among_speech_that_the_text_lacks(seed):
    words = random_words(30, seed)
    kept = [*range(6, 14), *range(18, 24)]
    emissions = speak(" ".join(words), noise=1, seed=seed)
    result = DECODER.align(emissions, " ".join(words[i] for i in kept))
    assert [said_by(x, " ".join(words)) for x in result.words] == [
        words[i] for i in kept
    ]
    path = np.zeros(len(emissions), int)
    for label, token in zip(result.labels, result.tokens, strict=True):
        path[token.start : token.end] = label
    assert result.score == pytest.approx(
        emissions[range(len(path)), path].sum(), rel=1e-5
    )


def test_a_word_does_not_reach_across_a_long_pause():
    emissions = speak(f"it is goo{'_' * 500} so go on")
    emissions[900, LETTERS.index("d")] += 8  # Noise, but the best "d" there is.
    assert DECODER.align(emissions, "it is good so go on").words[2].end < 40
    held = DECODER.align(speak(f"it is goo{'_' * 30}d so go on"), "it is good so go on")
    assert held.words[2].confidence > 0.9


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Доброе утро!", ["dobroe", "utro"]),
        ("नमस्ते John", ["namaste", "john"]),
        ("三十五年", ["san", "shi", "wu", "nian"]),
        ("きょうは", ["kyo", "kyo", "u", "ha"]),
        ("Год 2", ["god", "dva"]),
    ],
)
def test_other_scripts_are_romanised(text, said):
    spoken = " ".join(dict.fromkeys(said))
    result = DECODER.with_options(language="ru").align(speak(spoken), text, strict=True)
    assert "".join(word.text for word in result.words) == text.replace(" ", "")
    assert [said_by(word, spoken) for word in result.words] == said
    assert result.score > -0.1


def test_a_rare_letter_of_the_labels_own_script_is_not_romanised():
    labels = ["", *"港口海上天地人", *"abc"]
    result = ctc.Decoder(labels).align(speak("港海口", labels), "港八口")
    assert [word.aligned for word in result.words] == [True, False, True]


def test_marks_stay_on_their_letter():
    text = "เมื่อเช้านี้น้ำ"
    labels = ["", *dict.fromkeys(text)]
    result = ctc.Decoder(labels).align(speak(text, labels), text, strict=True)
    assert [x.text for x in result.words] == ["เ", "มื่", "อ", "เ", "ช้", "า", "นี้", "น้ำ"]
    assert result.score > -0.1


@pytest.mark.parametrize(
    ("text", "said"),
    [("ٱلْوَلَدُ", "الولد"), ("کیف", "كيف"), ("علي", "علی"), ("مدرسة", "مدرسه")],
)
def test_forms_of_an_arabic_letter_stand_in_for_each_other(text, said):
    labels = ["", *dict.fromkeys(said)]
    result = ctc.Decoder(labels).align(speak(said, labels), text, strict=True)
    assert times(result) == [(text, 0, 2 * len(said) - 1)]
