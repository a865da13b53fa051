"""Reads a model's labels, in the forms that toolkits and people save them."""

import csv
import itertools
import json
import os
import re
from collections.abc import Iterable
from typing import Any

from tensorflow_addons_like.cli import _text

_FILES_OF_A_MODEL = (
    "vocab.json",
    "tokenizer.json",
    "labels.json",
    "tokens.txt",
    "vocab.txt",
    "labels.txt",
)
_BLANKS = ("<blank>", "<blk>", "<pad>", "[pad]")
_HEADING = re.compile(r"(label|token|symbol|char|character)s?|vocab(ulary)?", re.I)
_COMMENT = re.compile(r"#\s+[^\W\d].*")
_LABEL_THEN_INDEX = re.compile(r"(?P<label>.*)[ \t,;](?P<index>[0-9]{1,18})[ \t,;]*")
_INDEX_THEN_LABEL = re.compile(r" *(?P<index>[0-9]{1,18})[ \t,;](?P<label>.*)")
_PIECE_THEN_SCORE = re.compile(r"(?P<label>[^\t]+)\t(-[0-9.,e+-]+|0)\s*")
# A JSON file is often one line.
_MAX_JSON = 1 << 28


def read(path: str, add_blank: str | None, blank: int | None) -> dict[str, Any]:
    """Returns `labels`, and those of a decoder's options that the files settle."""
    if os.path.isdir(path):
        options = _read_folder(path, add_blank)
    else:
        options = {"labels": _read_file(path, add_blank, blank)}
    labels = options["labels"]
    if not labels:
        raise ValueError(f"{path}: there are no labels")
    if add_blank:
        blank = 0 if add_blank == "first" else len(labels)
        labels.insert(blank, "")
    if blank is not None:
        options["blank"] = blank
    return options


def names_a_blank(labels: Iterable[str]) -> bool:
    return any(label.strip().lower() in _BLANKS or not label for label in labels)


def _read_file(path: str, add_blank: str | None, blank: int | None) -> list[str]:
    if not path.lower().endswith(".json"):
        lines = list(_text.read_lines(path))
        try:
            value = json.loads("\n".join(lines))
        except (ValueError, RecursionError):
            return _from_lines(path, lines, add_blank, blank)
        return _from_json(path, value, add_blank)
    return _from_json(path, _read_json(path), add_blank)


def _read_json(path: str) -> Any:
    def without_clashes(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping = dict(pairs)
        for key, value in pairs:
            if mapping[key] is not value and mapping[key] != value:
                raise ValueError(f"{path}: {_text.quote(key)} is there twice")
        return mapping

    text = "\n".join(_text.read_lines(path, limit=_MAX_JSON))
    try:
        return json.loads(text, object_pairs_hook=without_clashes)
    except json.JSONDecodeError as error:
        cause = f"not JSON at column {error.colno}: {error.msg}"
        raise _text.error_at(path, error.lineno, cause) from None
    except RecursionError:
        raise ValueError(f"{path}: the JSON is nested too deeply") from None


def _read_settings(folder: str, name: str) -> dict[str, Any]:
    path = os.path.join(folder, name)
    value = _read_json(path) if os.path.exists(path) else {}
    return value if isinstance(value, dict) else {}


def _content(token: Any) -> Any:
    return token.get("content") if isinstance(token, dict) else token


def _read_folder(folder: str, add_blank: str | None) -> dict[str, Any]:
    paths = (os.path.join(folder, name) for name in _FILES_OF_A_MODEL)
    path = next(filter(os.path.exists, paths), None)
    if path is None:
        raise ValueError(f"{folder}: there is none of {', '.join(_FILES_OF_A_MODEL)}")
    model = _read_settings(folder, "config.json")
    tokenizer = _read_settings(folder, "tokenizer_config.json")
    if path.endswith("vocab.json"):
        vocabulary = _read_settings(folder, "vocab.json")
        language = str(tokenizer.get("target_lang"))
        if isinstance(vocabulary.get(language), dict):
            vocabulary = vocabulary[language]
        added = _read_settings(folder, "added_tokens.json")
        labels = _from_json(path, (added | vocabulary) or _read_json(path), add_blank)
    else:
        labels = _read_file(path, add_blank, None)
    # A tokenizer may add tokens that the model has no classes for.
    if isinstance(size := model.get("vocab_size"), int):
        del labels[size - bool(add_blank) :]
    options: dict[str, Any] = {"labels": labels}
    if (pad := _content(tokenizer.get("pad_token"))) in labels:
        options["blank"] = labels.index(pad)
    elif isinstance(index := model.get("pad_token_id"), int):
        options["blank"] = index
    if (delimiter := _content(tokenizer.get("word_delimiter_token"))) in labels:
        options["word_boundary"] = delimiter
    return options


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
        case list():
            for i, label in enumerate(value):
                if not isinstance(label, str):
                    shown = _text.quote(json.dumps(label))
                    raise ValueError(f"{path}: label {i} is {shown}, and not a string")
            return value
        case dict() if all(isinstance(v, str) for v in value.values()) and all(
            map(str.isdecimal, value)
        ):
            return _by_index(path, [(int(i), x) for i, x in value.items()], add_blank)
        case dict() if all(type(index) is int for index in value.values()):
            return _by_index(path, [(i, x) for x, i in value.items()], add_blank)
        case dict() if all(isinstance(part, dict) for part in value.values()):
            if len(value) == 1:
                return _from_json(path, next(iter(value.values())), add_blank)
            raise ValueError(
                f"{path}: there are labels for {len(value)} languages; give the "
                "model's folder, with target_lang in its tokenizer_config.json"
            )
        case dict():
            label = next(x for x, index in value.items() if type(index) is not int)
            raise ValueError(
                f"{path}: {_text.quote(label)} maps to "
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
            cause = f"the index {index} of {_text.quote(label)} is taken or negative"
        elif index == 1 and expected == 0:
            cause = "no label has index 0; if that is the blank, pass --add-blank first"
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


def _match_all(pattern: re.Pattern[str], lines: list[str]) -> list[re.Match[str]]:
    """Returns nothing unless every line matches, apart from a header."""
    filled = [line for line in lines if line.strip(" \t,;")]
    matches = [pattern.fullmatch(line) for line in filled]
    body = list(itertools.dropwhile(lambda match: match is None, matches))
    is_table = all(body) and 2 * len(body) > len(matches)
    return [match for match in body if match] if is_table else []


def _from_lines(
    path: str, lines: list[str], add_blank: str | None, blank: int | None
) -> list[str]:
    numbered = [x for x in enumerate(lines, 1) if not _COMMENT.fullmatch(x[1])]
    lines = [line for _, line in numbered]
    if matches := _match_all(_PIECE_THEN_SCORE, lines):
        return [match["label"] for match in matches]
    unquoted = [re.sub(r'(?<=[\t,;])"([0-9]+)"$', r"\1", line) for line in lines]
    # With digits among the labels, some lines fit either order.
    for pattern in (_LABEL_THEN_INDEX, _INDEX_THEN_LABEL):
        if matches := _match_all(pattern, unquoted):
            pairs = [(int(match["index"]), _trim(match["label"])) for match in matches]
            labels = _by_index(path, pairs, add_blank)
            # k2 lists symbols of its graphs, which are no classes, after the labels.
            while labels and re.fullmatch(r"#\d+", labels[-1]):
                labels.pop()
            return labels
    # Beside a separator, a line of several spaces is an empty line.
    if {" ", "|", "▁", "<space>"}.intersection(lines):
        numbered = [(n, x if x == " " else x.strip(" ")) for n, x in numbered]
    return _one_a_line(path, [(n, _trim(x)) for n, x in numbered], add_blank, blank)


def _one_a_line(
    path: str, lines: list[tuple[int, str]], add_blank: str | None, blank: int | None
) -> list[str]:
    """A line that is wrongly kept or dropped shows when the classes are counted."""
    while lines and not lines[-1][1]:
        lines.pop()
    if lines and _HEADING.fullmatch(lines[0][1]):
        del lines[0]
    for number, label in lines:
        if re.search(r"\S[ \t]+\S", label):
            cause = "is neither one label nor, like every other line, a label and index"
            raise _text.error_at(path, number, f"{_text.quote(label)} {cause}")
    labels = [label for _, label in lines]
    filled = list(filter(None, labels))
    if labels.count("") != 1 or add_blank or names_a_blank(filled):
        return filled
    empty = labels.index("")
    if blank is not None:
        return labels if blank in (empty, empty - len(labels)) else filled
    if empty > 0:
        cause = f"an empty line; delete it or, if it is the blank, pass --blank {empty}"
        raise _text.error_at(path, lines[empty][0], cause)
    return labels
