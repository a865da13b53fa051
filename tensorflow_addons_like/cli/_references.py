"""Reads what was really said: an id and a text on each line."""

import re
import unicodedata

from tensorflow_addons_like.cli import _report, _text

_ID_HEADING = re.compile(
    r"(utt(erance)?|audio|wav|file|item)?[ _-]?(id|name|path)?|key", re.I
)
_TEXT_HEADING = re.compile(r"text|sentence|transcript(ion)?|ref(erence)?", re.I)
_MEDIA_SUFFIX = re.compile(
    r"\.(wav|flac|mp3|ogg|opus|m4a|png|jpe?g|npy|npz|safetensors|csv|tsv)$", re.I
)
_MAX_TITLE_ROWS = 5


def _split_at_tabs(path: str, lines: list[str]) -> list[_text.Row]:
    # A spreadsheet quotes some cells, but in other files a quote is part of the text.
    try:
        rows = _text.split_rows(path, lines, "\t")
        if not any("\t" in cell for _, cells in rows for cell in cells):
            return rows
    except ValueError:
        pass
    return _text.tidy_rows([(n, line.split("\t")) for n, line in enumerate(lines, 1)])


def _split(path: str, lines: list[str]) -> list[_text.Row]:
    lines = ["" if line.startswith("# ") else line for line in lines]
    first_words = [line.split()[0] for line in lines if line.strip()]
    if any("\t" in line.strip() for line in lines):
        rows = _split_at_tabs(path, lines)
    else:
        marks = [m[0] for word in first_words if (m := re.search("[,;|]", word))]
        if 2 * len(marks) > len(first_words) or (marks and path.endswith(".csv")):
            return _text.split_rows(path, lines, max(",;|", key=marks.count))
        rows = _text.tidy_rows([(n, [line]) for n, line in enumerate(lines, 1)])
    return [
        (number, cells if len(cells) > 1 else cells[0].split(None, 1))
        for number, cells in rows
    ]


def _find_columns(rows: list[_text.Row]) -> tuple[int, int, int] | None:
    """Returns the header's row, and its columns of ids and of texts."""
    for row, (_, cells) in enumerate(rows[:_MAX_TITLE_ROWS]):
        ids = [
            i for i, cell in enumerate(cells) if cell and _ID_HEADING.fullmatch(cell)
        ]
        texts = [i for i, cell in enumerate(cells) if _TEXT_HEADING.fullmatch(cell)]
        if ids and texts:
            return row, ids[0], texts[0]
    return None


def _key(id: str) -> str:
    return _MEDIA_SUFFIX.sub("", unicodedata.normalize("NFC", id))


class References:
    """The texts of a file, by id. An id may be the name of the recording's file."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._texts: dict[str, str] = {}
        rows = _split(path, list(_text.read_lines(path)))
        header, id_column, text_column = _find_columns(rows) or (-1, 0, 1)
        width = len(rows[header][1]) if header >= 0 else 2
        for number, cells in rows[header + 1 :]:
            if len(cells) > width:
                cause = (
                    f"{len(cells)} columns, not {width}; put a text that holds the "
                    'separator in quotes, or head the columns "id" and "text"'
                )
                raise _text.error_at(path, number, cause)
            cells += [""] * (width - len(cells))
            id, text = _key(cells[id_column]), " ".join(cells[text_column].split())
            if not id:
                raise _text.error_at(path, number, "there is no id")
            if self._texts.setdefault(id, text) != text:
                cause = f"{_text.quote(id)} has another text on an earlier line"
                raise _text.error_at(path, number, cause)
        if not any(self._texts.values()):
            raise ValueError(f"{path}: there are no references: no id has a text")
        self._unused = set(self._texts)

    def __getitem__(self, id: str) -> str:
        """Raises ValueError if there is none."""
        for key in (_key(id), _key(id).rpartition("/")[2]):
            if key in self._texts:
                self._unused.discard(key)
                return self._texts[key]
        example = _text.quote(next(iter(self._texts)))
        raise ValueError(
            f"no line of {self._path} has the id {id!r}; one has {example}"
        )

    def warn_of_unused(self) -> None:
        if self._unused:
            ids = _report.count(len(self._unused), "id")
            example = _text.quote(min(self._unused))
            _report.warn(f"{self._path}: no emissions for {ids}, such as {example}")
