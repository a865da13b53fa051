import collections
import gzip
import heapq
import math
import pickle
import re

import numpy as np
import pytest

from tensorflow_addons_like import ctc
from tests.support import oracle
from tests.support.oracle import LETTERS, NO_PRUNING, mumble, speak

MODEL = oracle.word_model()
CAT_OR_COT = ["c", {"a": 0.6, "o": 0.4}, "t"]
# Labels, what they spell, and sentences for a model.
ALPHABETS = {
    "letters": (["", " ", "a", "b"], ["", " ", "a", "b"], ["a b", "ab a", "b b ba"]),
    "pieces": (["", "▁a", "▁ab", "b"], ["", " a", " ab", "b"], ["a ab", "abb a b"]),
    "unspaced": (
        ["", "北", "京", "背"],
        ["", "北", "京", "背"],
        ["北京 背", "京 北京"],
    ),
}


def chances(place):
    return {span.text: span.confidence for span in place}


def exact_score(emissions, text):
    """The forward algorithm, for LETTERS. Spaces may lead, trail and be doubled."""
    scores = np.exp(oracle.log_softmax(emissions))
    labels = np.array([LETTERS.index(letter) for letter in f" {text} "])
    is_space, differs = labels == 1, np.r_[False, labels[1:] != labels[:-1]]
    on_blank, on_label = np.zeros((2, len(labels)))
    on_blank[0], total = 1, 0.0
    for frame in scores:
        entering = np.r_[0, on_blank[:-1]] + np.r_[0, on_label[:-1]] * differs
        staying = on_label + on_blank * is_space
        on_blank = (on_blank + on_label) * frame[0]
        on_label = (staying + entering) * frame[labels]
        scale = on_blank.sum() + on_label.sum()
        on_blank, on_label = on_blank / scale, on_label / scale
        total += math.log(scale)
    return total + math.log(on_blank[-2:].sum() + on_label[-2:].sum())


@pytest.mark.parametrize("alphabet", ALPHABETS)
@pytest.mark.parametrize("with_model", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_without_pruning_the_paths_are_all_texts(alphabet, with_model, seed):
    labels, spellings, sentences = ALPHABETS[alphabet]
    emissions = oracle.random_emissions(np.random.default_rng(seed), 5, len(labels))
    lm = ctc.LanguageModel.build(sentences) if with_model else None
    decoder = ctc.Decoder(labels, lm=lm, hotwords=[sentences[1]], **NO_PRUNING)
    acoustic = oracle.text_scores(emissions, 0, oracle.speller(spellings))
    expected = {x.text: x for x in decoder.decode_nbest(emissions, 10_000)}
    found = decoder.lattice(emissions).nbest(10_000)
    assert sorted(x.text for x in found) == sorted(acoustic)
    assert [x.score for x in found] == sorted((x.score for x in found), reverse=True)
    for result in found:
        assert result.acoustic_score == pytest.approx(acoustic[result.text], abs=1e-4)
        for name in ("score", "lm_score", "hotword_score"):
            wanted = getattr(expected[result.text], name)
            assert getattr(result, name) == pytest.approx(wanted, abs=1e-4)
        assert result.tokens == expected[result.text].tokens


@pytest.mark.parametrize("alphabet", ALPHABETS)
@pytest.mark.parametrize("seed", range(6))
def test_without_pruning_the_probabilities_are_those_of_all_texts(alphabet, seed):
    labels, _, sentences = ALPHABETS[alphabet]
    emissions = oracle.random_emissions(np.random.default_rng(seed), 6, len(labels))
    decoder = ctc.Decoder(labels, lm=ctc.LanguageModel.build(sentences), **NO_PRUNING)
    texts = decoder.decode_nbest(emissions, 10_000)
    total = np.logaddexp.reduce([x.score for x in texts])
    words = texts[0].words
    expected = [collections.Counter() for _ in words]
    for result in texts:
        said = [[] for _ in words]
        for word in result.words if words else []:
            middle = (word.start + word.end) / 2
            distances = [max(x.start - middle, middle - x.end) for x in words]
            said[np.argmin(distances)].append(word.text)
        for place, parts in zip(expected, said, strict=True):
            text = ("" if alphabet == "unspaced" else " ").join(parts)
            place[text] += math.exp(result.score - total)
    places = decoder.lattice(emissions).alternatives()
    for place, wanted in zip(places, expected, strict=True):
        for text in chances(place) | wanted:
            assert chances(place).get(text, 0) == pytest.approx(wanted[text], abs=1e-5)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"lm": MODEL},
        {"lm": MODEL, "lm_weight": 0.0},
        {"lm": MODEL, "hotwords": {"new york": 3.0, "cart": 2.0}},
        {"lm": MODEL, "vocabulary": " ".join(oracle.SENTENCES).split()},
        {"lm": MODEL, "beam_margin": -1},
        {
            "lm": ctc.LanguageModel.build(oracle.SENTENCES, unit="label"),
            "lm_unit": "label",
        },
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_with_pruning_each_path_has_its_texts_scores(options, seed):
    emissions = mumble(np.random.default_rng(seed), sentences=9)
    assert len(emissions) > 384  # So the search settles.
    decoder = ctc.Decoder(LETTERS, **options)
    decoded, lattice = decoder.decode(emissions), decoder.lattice(emissions)
    assert (lattice.best.text, lattice.best.score) == (decoded.text, decoded.score)
    assert [x[:3] for x in lattice.best.words] == [x[:3] for x in decoded.words]
    found = lattice.nbest(12)
    assert len({x.text for x in found}) == 12 and lattice.best in found
    strict = decoder.with_options(label_selection_size=1)
    # What pruning costs is much the same for all.
    lost = exact_score(emissions, decoded.text) - decoded.acoustic_score
    gaps = []
    for result in found:
        alone = strict.decode(speak(result.text))
        assert alone.text == result.text == oracle.speller(LETTERS)(result.labels)
        assert result.lm_score == pytest.approx(alone.lm_score, abs=1e-3)
        assert result.hotword_score == pytest.approx(alone.hotword_score)
        bias = result.score - result.acoustic_score
        assert bias == pytest.approx(alone.score - alone.acoustic_score, abs=1e-3)
        gaps.append(exact_score(emissions, result.text) - result.acoustic_score - lost)
        edges = [edge for token in result.tokens for edge in token[1:3]]
        assert edges == sorted(edges)
    if "beam_margin" not in options:
        # A vocabulary has few texts, so some need labels that were barely selected.
        most = 1.5 if "vocabulary" in options else 0.2
        gaps = np.array(gaps) - np.median(gaps)
        assert np.median(np.abs(gaps)) < 0.05
        assert -0.2 < min(gaps) <= max(gaps) < most
        return
    # Nothing is merged, so a full beam loses more of some texts, in any kind of result.
    listed = {x.text: x.score for x in decoder.decode_nbest(emissions, 32)}
    shared = [x for x in found if x.text in listed]
    assert len(shared) > 1 and min(gaps) + lost > -0.05
    assert all(x.score > listed[x.text] - 0.05 for x in shared)


@pytest.mark.parametrize("options", [{}, {"lm": MODEL}, {"beam_margin": -1}])
@pytest.mark.parametrize("pause", [0, 700])
def test_a_long_input_keeps_each_of_its_doubts(options, pause):
    sentence = speak([*"the ", *CAT_OR_COT, " "])
    rest = np.concatenate([speak([""] * pause), speak("sat on the mat " * 3)])
    decoder = ctc.Decoder(LETTERS, **options, unknown_penalty=-5.0)
    lattice = decoder.lattice(np.concatenate([sentence, rest] * 8))
    places = list(map(chances, lattice.alternatives()))
    assert len(places) == 8 * 14
    cat, cot = (
        decoder.decode(speak(f"on the mat the {word} sat on the mat")).score
        for word in ("cat", "cot")
    )
    odds = 0.4 / 0.6 * math.exp(cot - cat)
    for place in places[15::14]:
        assert place["cot"] / place["cat"] == pytest.approx(odds, rel=0.01)
    doubts = [x.text.split().index("cot") for x in lattice.nbest(9)[1:]]
    assert sorted(doubts) == list(range(1, 8 * 14, 14))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"lm": MODEL},
        {"lm": ctc.LanguageModel.mix([MODEL, MODEL])},
        {"hotwords": [ctc.Hotword("The-Cot", 0.0, sounds_like=["the cot"])]},
    ],
)
def test_freeing_the_past_loses_no_path(options):
    # Long enough that states and tokens are freed, anywhere within a sentence.
    sentence = speak([*"the ", *CAT_OR_COT, " ", "s", {"a": 0.7, "i": 0.3}, *"t on "])
    decoder = ctc.Decoder(LETTERS, **options, unknown_penalty=0.0)
    few, many = (
        [*map(chances, decoder.lattice(np.tile(sentence, (n, 1))).alternatives())]
        for n in (5, 1000)
    )
    words = len(few) // 5
    usual = few[2 * words : 3 * words]
    assert max(map(len, usual)) > 1
    assert many[2 * words : -2 * words] == [
        pytest.approx(place, abs=1e-4) for place in usual * 996
    ]


def test_a_spell_of_noise_takes_no_rival_from_the_speech_around_it():
    speech = speak([*" the ", *CAT_OR_COT, *" sat "] * 3)
    noise = np.random.default_rng(0).normal(size=(3000, len(LETTERS)))
    emissions = np.concatenate([speech, oracle.log_softmax(noise), speech])
    places = [*map(chances, ctc.Decoder(LETTERS).lattice(emissions).alternatives())]
    doubt = pytest.approx({"cat": 0.6, "cot": 0.4}, abs=1e-3)
    assert places[1:9:3] + places[-8::3] == [doubt] * 6


def test_a_label_that_is_spread_over_frames_keeps_its_rivals_odds():
    emissions = speak([*CAT_OR_COT, *"s is a new car"])
    for start in range(4, 14, 2):
        early = np.logaddexp(emissions[start] - 0.9, emissions[1] - 0.5)
        spread = np.insert(emissions, start, early, axis=0)
        place = chances(ctc.Decoder(LETTERS).lattice(spread).alternatives()[0])
        assert place == pytest.approx({"cats": 0.6, "cots": 0.4}, abs=1e-3)


def test_an_alternative_may_be_empty_or_several_words():
    steps = [*"the ", {"a": 0.7, "": 0.3}, *" ice", {"": 0.8, " ": 0.2}, *"cream"]
    lattice = ctc.Decoder(LETTERS).lattice(speak(steps))
    assert lattice.alternatives() == [
        [("the", 0, 5, pytest.approx(1), True)],
        [("a", 8, 9, pytest.approx(0.7), True), ("", 8, 9, pytest.approx(0.3), True)],
        [
            ("icecream", 12, 29, pytest.approx(0.8), True),
            ("ice cream", 12, 29, pytest.approx(0.2), True),
        ],
    ]
    second = lattice.nbest(2)[1]
    assert second.text == "the icecream"
    assert len(lattice.alternatives(second)) == 2


def test_confidences_weigh_the_rivals():
    emissions = speak([*"the ", *CAT_OR_COT])
    alone = ctc.Decoder(LETTERS).lattice(emissions).best
    helped = ctc.Decoder(LETTERS, lm=MODEL).lattice(emissions).best
    assert [x.confidence for x in alone.words] == pytest.approx([1, 0.6], abs=1e-3)
    assert 0.75 < helped.words[1].confidence < 0.8


def test_labels_that_hold_several_words_or_part_of_a_character():
    labels = ["", "▁new▁york", "▁in", "▁on", "<0xC3>", "<0xA9>", "<0xA8>", "▁caf", "▁"]
    steps = [{"▁in": 0.6, "▁on": 0.4}, "▁new▁york", "▁", "▁caf", "<0xC3>"]
    steps += [{"<0xA9>": 0.9, "<0xA8>": 0.1}, "▁"]
    lattice = ctc.Decoder(labels).lattice(speak(steps, labels))
    assert [x.text for x in lattice.nbest(3)] == [
        "in new york café",
        "on new york café",
        "in new york cafè",
    ]
    assert [[x.text for x in place] for place in lattice.alternatives()] == [
        ["in", "on"],
        ["new"],
        ["york"],
        ["café", "cafè"],
    ]


@pytest.mark.parametrize("frames", [0, 3])
def test_silence_has_the_empty_text(frames, tmp_path):
    lattice = ctc.Decoder(LETTERS, lm=MODEL).lattice(speak([""] * frames))
    assert [x.text for x in lattice.nbest(5)] == [""]
    assert lattice.alternatives() == []
    lattice.save(tmp_path / "a.slf")
    assert "N=2 L=1\n" in (tmp_path / "a.slf").read_text()


def test_one_endless_word_of_doubts_stays_small():
    lattice = ctc.Decoder(LETTERS).lattice(speak([{"a": 0.5, "b": 0.5}] * 300))
    assert len(pickle.dumps(lattice)) < 10_000_000
    assert lattice.best.text in [x.text for x in lattice.alternatives()[0]]
    assert len(lattice.nbest(5)) == 5


def test_hotwords_come_out_as_written_on_every_path():
    hotword = ctc.Hotword("NYC", weight=0.0, sounds_like=["new york"])
    steps = [*"the ", *CAT_OR_COT, *" new ", {"y": 0.7, "p": 0.3}, *"ork is new"]
    decoder = ctc.Decoder(LETTERS)
    lattice = decoder.lattice(speak(steps), hotwords=[hotword])
    expected = decoder.decode_nbest(speak(steps), 4, hotwords=[hotword])
    assert expected[0].text == "the cat NYC is new"
    for result, wanted in zip(lattice.nbest(9), expected, strict=True):
        assert result.text == wanted.text
        assert [x[:3] for x in result.words] == [x[:3] for x in wanted.words]
    place = chances(lattice.alternatives()[2])
    assert place == pytest.approx({"NYC": 0.7, "new pork": 0.3}, abs=1e-3)


def test_a_pickle_holds_the_lattice_and_not_the_model():
    words = [f"{a}{b}{c}" for a in LETTERS[2:] for b in LETTERS[2:] for c in "xyz"]
    decoder = ctc.Decoder(LETTERS, lm=ctc.LanguageModel.build(words + oracle.SENTENCES))
    lattice = decoder.lattice(speak([*"the ", *CAT_OR_COT]), hotwords=["cot"])
    stored = pickle.dumps(lattice)
    assert len(stored) < len(pickle.dumps(decoder)) / 5
    assert b"_word_graph" not in stored and b"_lattice" not in stored
    copy = pickle.loads(stored)
    assert copy.best == lattice.best
    assert copy.nbest(5) == lattice.nbest(5)
    assert copy.alternatives() == lattice.alternatives()


def read_slf(text):
    """Each text's best score, and each word's times, as HTK would find them."""
    rows = [dict(re.findall(r"(\w+)=(\S+)", line)) for line in text.splitlines()]
    header = {k: x for row in rows if not {"I", "J"} & set(row) for k, x in row.items()}
    times = [float(row["t"]) for row in rows if "I" in row]
    links = [row for row in rows if "J" in row]
    assert (len(times), len(links)) == (int(header["N"]), int(header["L"]))
    paths = collections.defaultdict(dict, {0: {(): 0.0}})
    for link in sorted(links, key=lambda link: int(link["E"])):
        start, end = int(link["S"]), int(link["E"])
        assert start < end and times[start] <= times[end]
        word = () if link["W"] == "!NULL" else (re.sub(r"\\(.)", r"\1", link["W"]),)
        score = float(link["a"]) + float(header["lmscale"]) * float(link["l"])
        score += float(link.get("r", 0)) + float(header["wdpenalty"]) * len(word)
        for words, before in paths[start].items():
            known = paths[end].get(words + word, -math.inf)
            paths[end][words + word] = max(known, before + score)
    return {" ".join(k): x for k, x in paths[len(times) - 1].items()}, times


@pytest.mark.parametrize("pieces", [False, True])
def test_the_saved_file_has_the_same_paths(tmp_path, pieces):
    if pieces:
        labels = ["", "▁new▁york", "▁'em", "▁the", "▁cat", "▁c\\t"]
        steps = [{"▁the": 0.6, "▁'em": 0.4}, "▁new▁york", {"▁cat": 0.1, "▁c\\t": 0.9}]
    else:
        labels, steps = LETTERS, [*"the ", *CAT_OR_COT, {" ": 0.6, "": 0.4}, *"sat"]
    decoder = ctc.Decoder(labels, lm=MODEL, hotwords={"the cot": 5}, lm_weight=0.1)
    lattice = decoder.lattice(speak(steps, labels))
    lattice.save(tmp_path / "a.slf.gz", frame_rate=25)
    text = gzip.decompress((tmp_path / "a.slf.gz").read_bytes()).decode()
    scores, times = read_slf(text)
    assert len(scores) == 4
    assert scores == pytest.approx(
        {x.text: x.score for x in lattice.nbest(9)}, abs=1e-4
    )
    assert times[-1] == lattice.best.words[-1].end / 25
    assert ("W=\\'em " in text) == pieces


def test_a_links_model_score_is_its_own_words(tmp_path):
    unigrams = {"<s>": -99, "</s>": -0.5, "<unk>": -2, "the": -0.25, "cat": -1}
    lines = "".join(f"{score}\t{word}\n" for word, score in unigrams.items())
    arpa = f"\\data\\\nngram 1=5\n\n\\1-grams:\n{lines}\n\\end\\\n"
    (tmp_path / "a.arpa").write_text(arpa)
    decoder = ctc.Decoder(LETTERS, lm=ctc.LanguageModel.load(tmp_path / "a.arpa"))
    decoder.lattice(speak("the cat")).save(tmp_path / "a.slf")
    links = re.findall(r"W=(\w+) a=\S+ l=(\S+)\n", (tmp_path / "a.slf").read_text())
    scores = {word: float(score) / math.log(10) for word, score in links}
    assert scores == pytest.approx({"the": -0.25, "cat": -1 - 0.5})


def test_bad_arguments(tmp_path):
    decoder = ctc.Decoder(LETTERS)
    with pytest.raises(ValueError, match="NaN"):
        decoder.lattice(np.full((3, len(LETTERS)), np.nan))
    lattice = decoder.lattice(speak("cat"))
    with pytest.raises(ValueError, match="n is 0"):
        lattice.nbest(0)
    with pytest.raises(TypeError, match="Hypothesis"):
        lattice.alternatives("cat")
    with pytest.raises(ValueError, match="frame_rate"):
        lattice.save(tmp_path / "a.slf", frame_rate=0)
    with pytest.raises(FileNotFoundError):
        lattice.save(tmp_path / "missing" / "a.slf")


@pytest.mark.parametrize("seed", range(4))
def test_an_nbest_list_begins_no_worse_than_decode_on_long_input(seed):
    emissions = mumble(np.random.default_rng(seed), sentences=30, noise=3)
    decoder = ctc.Decoder(LETTERS, lm=MODEL, beam_width=8)
    found = decoder.decode_nbest(emissions, 5)
    assert found[0].score >= decoder.decode(emissions).score
    assert len({x.text for x in found}) == 5
    assert [x.score for x in found] == sorted((x.score for x in found), reverse=True)


def test_under_a_pattern_every_path_matches():
    emissions = speak([{"c": 0.5, "b": 0.2, "x": 0.3}, *CAT_OR_COT[1:], *"s"])
    lattice = ctc.Decoder(LETTERS, pattern="[bc][ao]ts").lattice(emissions)
    assert chances(lattice.alternatives()[0]) == pytest.approx(
        {"cats": 3 / 7, "cots": 2 / 7, "bats": 1.2 / 7, "bots": 0.8 / 7}, abs=1e-3
    )
    nothing = ctc.Decoder(LETTERS, pattern="a{99}").lattice(emissions)
    assert (nothing.best.text, nothing.best.score) == ("", -math.inf)
    assert nothing.nbest(3) == [nothing.best] and nothing.alternatives() == []
    assert nothing.rescore(lambda context, texts: 1 / 0) == nothing.best


@pytest.mark.parametrize("forbidden", [0, 0.95, 0.99999])
def test_under_a_pattern_the_rivals_that_cannot_win_are_kept(forbidden):
    shares = {"a": 0.9, "b": 0.05, "c": 0.02, "d": 0.015, "e": 0.01, "f": 0.005}
    step = {x: share * (1 - forbidden) for x, share in shares.items()}
    step |= {"x": forbidden} if forbidden else {}
    decoder = ctc.Decoder(LETTERS, pattern="[a-f]t")
    lattice = decoder.lattice(speak([step, "t"]))
    assert lattice.best.score == decoder.decode(speak([step, "t"])).score
    assert chances(lattice.alternatives()[0]) == pytest.approx(
        {f"{x}t": share for x, share in shares.items()}, abs=1e-3
    )


def test_the_best_texts_of_a_long_read_with_dropped_and_added_labels(monkeypatch):
    rng, labels = np.random.default_rng(0), ["", *"acgt"]
    steps = [
        dict.fromkeys(labels, 0.02) | {x: 0.92} for x in rng.choice(labels[1:], 100)
    ]
    lattice = ctc.Decoder(labels).lattice(speak(steps, labels))
    widest, push = [0], heapq.heappush

    def watch(heap, entry):
        widest[0] = max(widest[0], len(entry[-1]))
        push(heap, entry)

    monkeypatch.setattr(heapq, "heappush", watch)
    assert len({x.text for x in lattice.nbest(10)}) == 10
    assert 1 < widest[0] < 40  # The nodes that one text is followed through.


@pytest.mark.parametrize("separator", [[], ["|"]])
@pytest.mark.parametrize("hotwords", [[], [ctc.Hotword("A Red", weight=0.5)]])
def test_under_a_lexicon_the_paths_are_its_words(separator, hotwords):
    phones = ["", "R", "EH", "IY", "D", "AH", *separator]
    lexicon = {
        "a": [["AH"]],
        "red": [["R", "EH", "D"]],
        "read": [["R", "EH", "D"], ["R", "IY", "D"]],
        "reed": [["R", "IY", "D"]],
    }
    lm = ctc.LanguageModel.build(["a red reed", "read a reed", "a read"])
    decoder = ctc.Decoder(phones, lexicon=lexicon, lm=lm, hotwords=hotwords)
    steps = ["AH", *separator, "R", {"EH": 0.7, "IY": 0.3}, "D", *separator]
    emissions = speak([*steps, "AH", *separator, "R", "EH", "D"], phones)
    lattice = decoder.lattice(emissions)
    expected = decoder.decode_nbest(emissions, 6)
    found = {x.text: x for x in lattice.nbest(6)}
    assert len(found) == 6 and lattice.best.text == expected[0].text
    for wanted in expected:
        result = found[wanted.text]
        assert [x[:3] for x in result.words] == [x[:3] for x in wanted.words]
        assert result.lm_score == pytest.approx(wanted.lm_score, abs=1e-4)
        assert result.score == pytest.approx(wanted.score, abs=1e-4)
    assert {x.text.lower() for x in lattice.alternatives()[1]} == set(lexicon) - {"a"}
    hits = decoder.find(emissions, ["reed"], threshold=0.01)
    assert [x[:3] for x in hits] == [("reed", *lattice.best.words[1][1:3])]
