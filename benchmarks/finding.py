"""Measures what `find` finds and what it invents, and how its time grows.

./bazelw run //benchmarks:finding -- DATA [--no-times]
"""

import argparse
import collections
import difflib
import functools
import random
import re
from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks import data, measure
from tensorflow_addons_like import ctc

_BOOKS = ("speech-clean", "speech-noisy", "parakeet-books")
_TALK = ("speech-earnings", "parakeet-earnings", "speech-calls", "parakeet-calls")
_SETS = (*_BOOKS, *_TALK, "speech-timed", "parakeet-timed")
_FRAMES_AN_HOUR = 50 * 3600
_SMALL_WORDS: list[str] = re.findall(
    r"\w+",
    "a an the this that these those then than there their and or but if as so not now "
    "no in on at of off for from to with by is was are were be has had can will would "
    "could do did i he she it we you they me him her his my our your",
)
_PHRASES_AN_ITEM = 5
_DIGIT = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)"
_CODE = re.compile(rf"\b{_DIGIT}(?: {_DIGIT}){{4,}}\b")
# Each keeps a match open for as long as it can.
_HOSTILE = (r".*", r".*qqq", r"(\w+ )*\w{20}|\w+")


def _found_and_false(found: Sequence[list[str]], said: Sequence[list[str]]) -> str:
    pairs = [
        (collections.Counter(a), collections.Counter(b))
        for a, b in zip(found, said, strict=True)
    ]
    right = sum((a & b).total() for a, b in pairs)
    return f"{right}, {sum((a - b).total() for a, b in pairs)}"


def _names_row(
    decoder: ctc.Decoder, speech: data.DataSet, names: list[str]
) -> list[object]:
    listed = set(names)
    said = [[x for x in text.split() if x in listed] for text in speech.references]
    hits = [decoder.find(item, names, threshold=0.1) for item in speech.emissions]
    row: list[object] = [sum(map(len, said))]
    for least in (0.1, 0.5, 0.9):
        found = [[x.text for x in item if x.confidence >= least] for item in hits]
        row.append(_found_and_false(found, said))
    return row


def _names_for(
    speech: data.DataSet, names: list[str], model: ctc.LanguageModel
) -> list[str]:
    """The list is of the books. Any other set adds the words that the model lacks."""
    if speech.name in _BOOKS:
        return names
    words = {word for text in speech.references for word in text.split()}
    return sorted({*names, *(x for x in words if x.isalpha() and x not in model)})


def _unspaced_rows(
    lines: data.DataSet, model: ctc.LanguageModel
) -> Iterator[list[object]]:
    """Of the words of two to four characters that are rare to the model."""
    rare = model.score([]) - 12
    parts = [
        [text[at : at + n] for n in (2, 3, 4) for at in range(len(text) - n + 1)]
        for text in lines.references
    ]
    said = [[x for x in own if x in model and model.score([x]) < rare] for own in parts]
    words = sorted({word for own in said for word in own})
    for kind, lm in ("Its own", model), ("None", None):
        decoder = ctc.Decoder(lines.labels, lm=lm)
        found = [[x.text for x in decoder.find(one, words)] for one in lines.emissions]
        yield [lines.name, kind, sum(map(len, said)), _found_and_false(found, said)]


def _triples(text: str) -> list[tuple[str, ...]]:
    words = text.split()
    return list(zip(words, words[1:], words[2:], strict=False))


@functools.cache
def _most_alike(word: str) -> str:
    others = [other for other in _SMALL_WORDS if other != word]
    return difflib.get_close_matches(word, others, n=1, cutoff=0)[0]


def _changes_row(decoder: ctc.Decoder, speech: data.DataSet) -> list[object]:
    """Of phrases that were decoded rightly: as said, and with a small word changed."""
    rng = random.Random(0)
    asked, found = np.zeros((2, 3), int)
    for item, reference in zip(speech.emissions, speech.references, strict=True):
        said = set(_triples(reference))
        triples = _triples(decoder.decode(item).text)
        right = [x for x in triples if x in said and set(x) & set(_SMALL_WORDS)]
        for words in rng.sample(right, min(len(right), _PHRASES_AN_ITEM)):
            at = rng.choice([i for i, x in enumerate(words) if x in _SMALL_WORDS])
            choices = words[at], _most_alike(words[at]), rng.choice(_SMALL_WORDS)
            for kind, word in enumerate(choices):
                phrase = (*words[:at], word, *words[at + 1 :])
                if kind == 0 or phrase not in said:
                    asked[kind] += 1
                    # Alone, since in a list the true word may be looked for too.
                    found[kind] += bool(decoder.find(item, [" ".join(phrase)]))
    return [int(asked[0]), *(f"{share:.1f}%" for share in 100 * found / asked)]


def _codes_row(
    decoder: ctc.Decoder, calls: data.DataSet, spelled: data.DataSet
) -> list[object]:
    """The calls' own numbers are left out, and the codes put between their turns."""
    number = re.compile(rf"\b{_DIGIT} {_DIGIT} {_DIGIT}\b")
    turns = zip(calls.emissions, calls.references, strict=True)
    alone = [item for item, text in turns if not number.search(text)]
    pairs = zip(spelled.emissions, spelled.references, strict=True)
    codes = [(item, found[0]) for item, text in pairs if (found := _CODE.search(text))]
    pieces, places = [], []
    for i, (item, _) in enumerate(codes):
        pieces += alone[i * len(alone) // len(codes) :][: len(alone) // len(codes)]
        start = sum(map(len, pieces))
        pieces.append(item)
        places.append(range(start, start + len(item)))
    whole = np.concatenate(pieces)
    row: list[object] = [len(codes), len(whole)]
    for least in (0.1, 0.5):
        hits = decoder.find(whole, [_CODE], least)
        inside = [[x.text for x in hits if x.start in place] for place in places]
        row.append(_found_and_false(inside, [[code] for _, code in codes]))
        row.append(len(hits) - sum(map(len, inside)))
    return [*row, len(decoder.find(np.concatenate(alone), [_CODE], 0.1))]


def _time_rows(
    decoder: ctc.Decoder, speech: data.DataSet, names: list[str]
) -> Iterator[list[object]]:
    whole = np.concatenate(speech.emissions)
    hour = np.resize(whole, (_FRAMES_AN_HOUR, whole.shape[1]))
    wanted: dict[str, Sequence[str | re.Pattern[str]]] = {
        f"{len(names):,} names": names,
        "Codes": [_CODE],
        **{source: [re.compile(source)] for source in _HOSTILE},
    }
    two_hours = np.concatenate([hour, hour])

    def find(emissions: object, name: str) -> None:
        # A new decoder has not seen the phrases, so preparing them counts.
        decoder.with_options().find(emissions, wanted[name])

    for name in wanted:
        calls = [functools.partial(find, x, name) for x in (hour, two_hours)]
        plain, finding, twice = measure.best_times(
            [lambda: decoder.decode(hour), *calls], rounds=3
        )
        ratios = f"{finding / plain:.1f}×", f"{twice / finding:.1f}×"
        yield [speech.name, name, f"{finding:.2f}", *ratios]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=data.user_path, help="the data folder")
    parser.add_argument("--no-times", action="store_true", help="only count")
    args = parser.parse_args()
    model = ctc.LanguageModel.load(data.model_path(args.data))
    names = data.hotwords(args.data)
    cases = [
        (speech, kind, ctc.Decoder(speech.labels, lm=lm))
        for speech in data.load_present(args.data, _SETS)
        for kind, lm in (("English", model), ("None", None))
    ]

    header = ["Set", "Model", "Phrases", "Found as said"]
    header += ["With a small word changed to the most alike", "At random"]
    rows = ([x.name, kind, *_changes_row(decoder, x)] for x, kind, decoder in cases)
    measure.print_table("Phrases of three words", header, rows)

    header = ["Set", "Model", "Said", "Found and false at 0.1", "At 0.5", "At 0.9"]
    rows = (
        [x.name, kind, *_names_row(decoder, x, _names_for(x, names, model))]
        for x, kind, decoder in cases
    )
    measure.print_table("Rare names", header, rows)

    for lines in data.load_present(args.data, ["ocr-chinese"]):
        if path := data.model_for(lines, args.data):
            header = ["Set", "Model", "Said", "Found and false at 0.5"]
            rows_of_set = _unspaced_rows(lines, ctc.LanguageModel.load(path))
            measure.print_table("Rare words without spaces", header, rows_of_set)

    header = ["Model", "Codes", "Frames", "Right and misread at 0.1", "Elsewhere"]
    header += ["Right and misread at 0.5", "Elsewhere", "In the calls alone at 0.1"]
    rows = (
        [kind, *_codes_row(decoder, x, spelled)]
        for spelled in data.load_present(args.data, ["speech-spelled"])
        for x, kind, decoder in cases
        if x.name == "speech-calls"
    )
    measure.print_table("Codes among calls", header, rows)

    if not args.no_times:
        header = ["Set", "To find", "Seconds for an hour", "Against decode"]
        rows = (
            row
            for x, kind, decoder in cases
            if x.name in data.SPEECH and kind == "English"
            for row in _time_rows(decoder, x, names)
        )
        measure.print_table("Time", [*header, "Two hours against one"], rows)


if __name__ == "__main__":
    main()
