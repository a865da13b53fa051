"""Reads a model's labels, in the forms that toolkits and people save them."""

import csv
import itertools
import json
import os
import re
import warnings
from collections.abc import Iterable
from typing import Any, NamedTuple

from tensorflow_addons_like.ctc import _text
from tensorflow_addons_like.ctc.io import _lines, _toolkits

_HEADING = re.compile(r"(label|token|symbol|char|character)s?|vocab(ulary)?", re.I)
_INDEX_HEADING = re.compile(r"(token_|class_)?id|index|idx|class", re.I)
_COMMENT = re.compile(r"#\s+[^\W\d].*")
_LABEL_THEN_INDEX = re.compile(r"(?P<label>.*)[ \t,;](?P<index>[0-9]{1,18})[ \t,;]*")
_LABEL_COMMA_INDEX = re.compile(r"(?P<label>.*)[,;] +(?P<index>[0-9]{1,18})[ \t,;]*")
# As a spreadsheet may write one.
_WRITTEN_INDEX = re.compile(r'(?<=[\t,;])("?)([0-9]+)(\.0)?\1$')
_INDEX_THEN_LABEL = re.compile(r" *(?P<index>[0-9]{1,18})[ \t,;](?P<label>.*)")
_PIECE_THEN_SCORE = re.compile(r"(?P<label>[^\t]+)\t(-[0-9.,e+-]+|0)\s*")
# fairseq's dict.ltr.txt lists counts, and leaves out its first classes.
_FAIRSEQ_NAME = re.compile(r"dict\.\w+\.txt")
_FAIRSEQ_SPECIALS = ["<s>", "<pad>", "</s>", "<unk>"]

_Line = tuple[int, str]  # With its number.


class Reading(NamedTuple):
    """What the caller knows and the file does not say; see `from_pretrained`."""

    add_blank: str | None = None
    add_space: bool = False
    language: str | None = None
    classes: int | None = None

    @property
    def added(self) -> int:
        return bool(self.add_blank) + bool(self.add_space)


class BlankFirst(list[str]):
    """Labels from a kind of file whose first is the blank, whatever its name."""


class OfLanguage(list[str]):
    """One language's labels, from a file that is divided by language."""

    def __init__(self, labels: list[str], language: str) -> None:
        super().__init__(labels)
        self.language = language


def names_a_blank(labels: Iterable[str]) -> bool:
    return any(label.lower() in _text.BLANK_NAMES for label in labels)


def read_file(path: str, reading: Reading, blank: int | None) -> list[str]:
    """Returns the labels that the file itself holds."""
    name = os.path.basename(path).lower()
    if name.endswith(".json"):
        return from_json(path, _lines.read_json(path), reading)
    if name.endswith(".model"):
        return _toolkits.sentencepiece_pieces(path)
    lines = list(_lines.read_lines(path))
    if _FAIRSEQ_NAME.fullmatch(name):
        rows = _match_all(_LABEL_THEN_INDEX, lines)
        counts = [int(row["index"]) for row in rows]
        if rows and counts == sorted(counts, reverse=True) and counts[-1] > 0:
            return BlankFirst(_FAIRSEQ_SPECIALS + [row["label"] for row in rows])
    return _from_text(path, lines, reading, blank)


def read_onnx(
    path: str, reading: Reading, blank: int | None
) -> tuple[list[str], Reading]:
    """Returns the labels in a model's metadata, and what is to be added to them."""
    key, text = _toolkits.onnx_metadata(path)
    if key == "character" and not reading.added and blank is None:  # As in PaddleOCR.
        reading = reading._replace(add_blank="first", add_space=True)
    return _from_text(path, re.split(r"\r?\n", text), reading, blank), reading


def _from_text(
    path: str, lines: list[str], reading: Reading, blank: int | None
) -> list[str]:
    try:
        value = json.loads("\n".join(lines))
    except (ValueError, RecursionError):
        value = None
    if isinstance(value, list | dict | str) and value:
        return from_json(path, value, reading)
    filled = [line for line in lines if line.strip()]
    if len(filled) == 1 and (labels := _all_on_one_line(filled[0])):
        return labels
    return _from_lines(path, lines, reading, blank)


def pick_language(path: str, value: Any, language: str | None) -> str | None:
    """Returns the key of one language's part of the JSON, if it has such parts."""
    parts = value if isinstance(value, dict) else {}
    if not parts or not all(isinstance(part, dict) for part in parts.values()):
        return None
    if language in parts or (language is None and len(parts) == 1):
        return language or str(next(iter(parts)))
    like = [name for name in parts if language and name[:2] == language[:2]]
    raise ValueError(
        f"{path}: there are labels for {_lines.count(len(parts), 'language')}"
        f"{f', but not for {language!r}' if language else ''}; pass language=NAME, "
        f"such as {', '.join((like or list(parts))[:5])}"
    )


def from_json(path: str, value: Any, reading: Reading) -> list[str]:
    is_tokenizer = isinstance(value, dict) and "model" in value
    name = None if is_tokenizer else pick_language(path, value, reading.language)
    if name is None:
        return _from_json(path, value, reading.add_blank)
    return OfLanguage(_from_json(path, value[name], reading.add_blank), name)


def _from_json(path: str, value: Any, add_blank: str | None) -> list[str]:
    match value:
        case {"model": {"vocab": dict() | list() as vocabulary}}:
            try:
                if isinstance(vocabulary, list):
                    vocabulary = {row[0]: i for i, row in enumerate(vocabulary)}
                added = {t["content"]: t["id"] for t in value.get("added_tokens", ())}
            except (TypeError, LookupError):
                raise ValueError(f"{path}: this is not a tokenizer's file") from None
            return _from_json(path, added | vocabulary, add_blank)
        case {"labels": list() as labels}:
            return _from_json(path, labels, add_blank)
        case str():
            return list(value)
        case list():
            for i, label in enumerate(value):
                if not isinstance(label, str):
                    shown = _lines.quote(json.dumps(label))
                    raise ValueError(f"{path}: label {i} is {shown}, and not a string")
            return value
        case dict() if all(isinstance(v, str) for v in value.values()) and all(
            map(str.isdecimal, value)
        ):
            return _by_index(path, [(int(i), x) for i, x in value.items()], add_blank)
        case dict() if all(type(index) is int for index in value.values()):
            return _by_index(path, [(i, x) for x, i in value.items()], add_blank)
        case dict():
            label = next(x for x, index in value.items() if type(index) is not int)
            raise ValueError(
                f"{path}: {_lines.quote(label)} maps to "
                f"{json.dumps(value[label])[:40]}, and not to a class index"
            )
    raise ValueError(
        f"{path}: the JSON is neither a list of labels nor a map from label to index"
    )


def _by_index(
    path: str, pairs: list[tuple[int, str]], add_blank: str | None
) -> list[str]:
    pairs = sorted(set(pairs))
    # Such a file has left class 0 free for the blank.
    first = int(add_blank == "first" and bool(pairs) and pairs[0][0] == 1)
    for expected, (index, label) in enumerate(pairs, first):
        if index < expected:
            cause = f"the index {index} of {_lines.quote(label)} is taken or negative"
        elif index == 1 and expected == 0:
            cause = 'no label has index 0; if that is the blank, pass add_blank="first"'
        elif index > expected:
            cause = f"no label has index {expected}; the numbers must be class indices"
        else:
            continue
        raise ValueError(f"{path}: {cause}")
    return [label for _, label in pairs]


def _trim(label: str) -> str:
    """Drops the padding and the quotes that an editor or a spreadsheet added."""
    trimmed = label.strip(" \t") or " " * (" " in label)
    if re.fullmatch(r'"([^"]|"")+"', trimmed):
        return next(csv.reader([trimmed]))[0]
    return trimmed


def _all_on_one_line(line: str) -> list[str]:
    """Returns the labels of a line that holds several, each once, or else nothing."""
    if re.fullmatch(r"(<\w+>|\[\w+\])(\s+0)?\s*", line):
        return []
    if " " in line.rstrip():  # Then those at the end are padding.
        line = line.rstrip(" ")
    parted = (re.split(f" *{mark} *", line.strip()) for mark in "\t,; ")
    for labels in (list(line), *parted):
        if len(set(labels)) == len(labels) > 1 and all(labels):
            return labels
    return []


def _match_all(pattern: re.Pattern[str], lines: list[str]) -> list[re.Match[str]]:
    """Returns nothing unless every line matches, apart from a header."""
    filled = [line for line in lines if line.strip(" \t,;")]
    matches = [pattern.fullmatch(line) for line in filled]
    body = list(itertools.dropwhile(lambda match: match is None, matches))
    is_table = all(body) and 2 * len(body) > len(matches)
    return [match for match in body if match] if is_table else []


def _from_lines(
    path: str, lines: list[str], reading: Reading, blank: int | None
) -> list[str]:
    lines = _lines.pick_columns(path, lines, _HEADING, _INDEX_HEADING)
    numbered = [x for x in enumerate(lines, 1) if not _COMMENT.fullmatch(x[1])]
    lines = [line for _, line in numbered]
    if matches := _match_all(_PIECE_THEN_SCORE, lines):
        return [match["label"] for match in matches]
    unquoted = [_WRITTEN_INDEX.sub(r"\2", line) for line in lines]
    # With digits among the labels, some lines fit either order.
    for pattern in (_LABEL_COMMA_INDEX, _LABEL_THEN_INDEX, _INDEX_THEN_LABEL):
        if matches := _match_all(pattern, unquoted):
            pairs = [(int(match["index"]), _trim(match["label"])) for match in matches]
            labels = _by_index(path, pairs, reading.add_blank)
            # k2 lists symbols of its graphs, which are no classes, after the labels.
            while labels and re.fullmatch(r"#\d+", labels[-1]):
                labels.pop()
            return labels
    # Beside a separator, a line of several spaces is an empty line.
    if reading.add_space or {" ", "|", "▁", "<space>"}.intersection(lines):
        numbered = [(n, x if x == " " else x.strip(" ")) for n, x in numbered]
    if reading.added and (labels := _every_line(path, numbered, reading)):
        return labels
    labels = _one_a_line(path, [(n, _trim(x)) for n, x in numbered], reading, blank)
    return _toolkits.undo_nemo_vocabulary(labels)


def _every_line(path: str, lines: list[_Line], reading: Reading) -> list[str]:
    """Reads as PaddleOCR does, to which an empty line or a tab is a class too.

    Returns nothing if such lines are more likely to be spacing.
    """
    labels = [_trim(line) or line[:1] for _, line in lines]
    spacing = [number for number, line in lines if not _trim(line)]
    end = max((i + 1 for i, label in enumerate(labels) if label), default=0)
    if reading.classes is None:
        return labels[:end] if spacing and reading.add_space else []
    size = reading.classes - reading.added
    # Without add_space, an empty last line would be taken for the missing space.
    last = len(labels) if reading.add_space else end
    if size == len(labels) - len(spacing) or not spacing or not end <= size <= last:
        return []
    if not reading.add_space:
        warnings.warn(
            f"{path}, line {spacing[0]}: this empty line is taken as a class; if the "
            "last class is the space instead, delete the line and pass add_space=True",
            stacklevel=2,
        )
    return labels[:size]


def _one_a_line(
    path: str, lines: list[_Line], reading: Reading, blank: int | None
) -> list[str]:
    """A line that is wrongly kept or dropped shows when the classes are counted."""
    while lines and not lines[-1][1]:
        lines.pop()
    if lines and _HEADING.fullmatch(lines[0][1]):
        del lines[0]
    for number, label in lines:
        if re.search(r"\S[ \t]+\S", label):
            cause = "is neither one label nor, like every other line, a label and index"
            raise _lines.error_at(path, number, f"{_lines.quote(label)} {cause}")
    labels = [label for _, label in lines]
    filled = list(filter(None, labels))
    if labels.count("") != 1 or reading.add_blank or names_a_blank(filled):
        return filled
    empty = labels.index("")
    if blank is not None:
        return labels if blank in (empty, empty - len(labels)) else filled
    if empty > 0:
        cause = f"an empty line; delete it or, if it is the blank, pass blank={empty}"
        raise _lines.error_at(path, lines[empty][0], cause)
    return labels
