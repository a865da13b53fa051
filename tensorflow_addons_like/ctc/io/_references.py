"""Reads what was really said: an id and a text on each line."""

import collections
import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from tensorflow_addons_like.ctc import _files
from tensorflow_addons_like.ctc.io import _lines

ID_HEADING = re.compile(
    r"(utt(erance)?|audio|wav|file|item)?[ _-]?(id|(file_?)?(name|path))?|key", re.I
)
_TEXT_HEADING = re.compile(r"te?xt|sentence|transcript(ion)?|ref(erence)?", re.I)
_MEDIA_SUFFIX = re.compile(
    r"\.(wav|flac|mp3|ogg|opus|m4a|png|jpe?g|npy|npz|safetensors|csv|tsv|json)$", re.I
)

# A line's number, an id and a text.
_Entry = tuple[int, str, str]
_Value = TypeVar("_Value")


def _split(path: str, lines: list[str]) -> list[_lines.Row]:
    lines = ["" if line.startswith("# ") else line for line in lines]
    first_words = [line.split()[0] for line in lines if line.strip()]
    tabbed = sum("\t" in line.strip() for line in lines)
    # In a .csv file, a few tabs are part of the texts.
    if tabbed > (len(first_words) // 2 if path.lower().endswith(".csv") else 0):
        rows = _lines.split_at_tabs(path, lines)
    else:
        marks = [m[0] for word in first_words if (m := re.search("[,;|]", word))]
        if 2 * len(marks) > len(first_words) or (
            marks and path.lower().endswith(".csv")
        ):
            return _lines.split_rows(path, lines, max(",;|", key=marks.count))
        rows = _lines.tidy_rows([(n, [line]) for n, line in enumerate(lines, 1)])
    return [
        (number, cells if len(cells) > 1 else cells[0].split(None, 1))
        for number, cells in rows
    ]


def _find_columns(rows: list[_lines.Row]) -> tuple[int, int, int] | None:
    """Returns the header's row, and its columns of ids and of texts."""
    for row, (_, cells) in enumerate(rows[: _lines.MAX_TITLE_LINES]):
        ids = [i for i, cell in enumerate(cells) if cell and ID_HEADING.fullmatch(cell)]
        texts = [i for i, cell in enumerate(cells) if _TEXT_HEADING.fullmatch(cell)]
        if ids and texts:
            return row, ids[0], texts[0]
    return None


def key_of(id: str) -> str:
    return _MEDIA_SUFFIX.sub("", unicodedata.normalize("NFC", id)).replace("\\", "/")


def _name(id: str) -> str:
    return id.rpartition("/")[2]


def _from_table(path: str, lines: list[str]) -> Iterator[_Entry]:
    rows = _split(path, lines)
    header, id_column, text_column = _find_columns(rows) or (-1, 0, 1)
    width = len(rows[header][1]) if header >= 0 else 2
    for number, cells in rows[header + 1 :]:
        if len(cells) > width:
            cause = (
                f"{len(cells)} columns, not {width}; put a text that holds the "
                'separator in quotes, or head the columns "id" and "text"'
            )
            raise _lines.error_at(path, number, cause)
        cells += [""] * (width - len(cells))
        yield number, cells[id_column], cells[text_column]


def _from_record(path: str, number: int, record: Any) -> _Entry:
    fields = record.items() if isinstance(record, dict) else ()
    values = {name: str(x) for name, x in fields if isinstance(x, str | int)}
    if not (found := _find_columns([(number, list(values))])):
        cause = 'a record needs an "id" or "audio_filepath", and a "text"'
        raise _lines.error_at(path, number, cause)
    cells = list(values.values())
    return number, cells[found[1]], cells[found[2]]


def _from_json(path: str, lines: list[str]) -> list[_Entry]:
    """Takes a record a line, a list of records, or one object from id to text."""
    filled = [(n, line.strip()) for n, line in enumerate(lines, 1) if line.strip()]
    if len(filled) > 1 and re.fullmatch(r"\{.*\}", filled[0][1]):
        return [_from_record(path, n, _lines.parse_json(path, x, n)) for n, x in filled]
    value, first = _lines.parse_json(path, "\n".join(lines)), filled[0][0]
    if isinstance(value, list):
        return [_from_record(path, first, record) for record in value]
    is_record = _find_columns([(first, list(value))])
    if is_record or not all(isinstance(text, str) for text in value.values()):
        return [_from_record(path, first, value)]
    return [(first, id, text) for id, text in value.items()]


class ById(Mapping[str, _Value]):
    """An id also finds its value if one side adds folders, or a suffix like ".wav"."""

    def __init__(self, values: dict[str, _Value], /) -> None:
        self._values = values
        self._by_name = collections.defaultdict(list)
        for id in values:
            self._by_name[_name(id)].append(id)

    def match(self, id: str) -> str | None:
        """Returns the one id in the file that stands for `id`, if there is one."""
        if (key := key_of(id)) in self._values:
            return key
        namesakes = self._by_name.get(_name(key), [])
        if shorter := [x for x in namesakes if key.endswith(f"/{x}")]:
            return max(shorter, key=len)
        longer = [x for x in namesakes if x.endswith(f"/{key}")]
        return longer[0] if len(longer) == 1 else None

    def __getitem__(self, id: str) -> _Value:
        if not isinstance(id, str) or (key := self.match(id)) is None:
            raise KeyError(id)
        return self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


class References(ById[str]):
    """Texts by id, from `read_references`.

    An id also finds its text if one side adds folders, or a suffix such as ".wav".
    """


def read_references(path: _files.Path) -> References:
    """Reads ids and true texts: a pair a line, a table, or a manifest in JSON."""
    name = os.fsdecode(path)
    lines = list(_lines.read_lines(name))
    start = "".join(line.strip()[:20] for line in lines[: _lines.MAX_TITLE_LINES])
    read = _from_json if re.match(r'(\[\s*)?\{\s*"', start) else _from_table
    texts: dict[str, str] = {}
    for number, id, text in read(name, lines):
        id, text = key_of(id), " ".join(text.split())
        if not id:
            raise _lines.error_at(name, number, "there is no id")
        if texts.setdefault(id, text) != text:
            cause = f"{_lines.quote(id)} has another text on an earlier line"
            raise _lines.error_at(name, number, cause)
    if not any(texts.values()):
        raise ValueError(f"{name}: there are no references: no id has a text")
    return References(texts)
